export { withRecall } from "./recall.ts";
export { IngatSession } from "./session.ts";
