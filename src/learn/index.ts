export { learn } from "./learn.ts";
export { learnProcedure } from "./procedure.ts";
export { summarize } from "./summarize.ts";
