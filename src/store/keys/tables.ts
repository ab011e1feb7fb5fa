export type KeyTables = Record<never, never>;
