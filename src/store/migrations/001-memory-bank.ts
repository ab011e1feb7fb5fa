import type { Ddl } from "./ddl.ts";

export async function createMemoryBankTables(_ddl: Ddl): Promise<void> {}
