/** Input past one of these is refused before any work is done. */
export const limits = {
  scopePairs: 16,
  /** Of the whole scope as JSON; PostgreSQL indexes at most 2,704 bytes. */
  scopeBytes: 2000,
  nameLength: 256,
  textLength: 1_000_000,
  queryLength: 20_000,
  jsonDepth: 64,
  eventsPerCall: 10_000,
  pageSize: 1000,
  alsoRead: 16,
} as const;
