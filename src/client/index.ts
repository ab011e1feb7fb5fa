export { IngatError } from "../core/errors.ts";
export type * from "../index.ts";
export { type ClientOptions, connectMemory } from "./connect.ts";
