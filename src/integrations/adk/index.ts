export { memoryPlugin } from "./plugin.ts";
export { IngatMemoryService, type IngatMemoryServiceOptions } from "./service.ts";
