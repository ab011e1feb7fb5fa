export type MemoryBankTables = Record<never, never>;
