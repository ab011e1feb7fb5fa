export type ValueTables = Record<never, never>;
