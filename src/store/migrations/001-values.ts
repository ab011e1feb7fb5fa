import type { Ddl } from "./ddl.ts";

export async function createValueTables(_ddl: Ddl): Promise<void> {}
