export type { MiddlewareOptions } from "../turns.ts";
export { memoryMiddleware } from "./middleware.ts";
export { memoryTools } from "./tools.ts";
