export { memoryMiddleware } from "./middleware.ts";
export { IngatStore, type IngatStoreOptions } from "./store.ts";
