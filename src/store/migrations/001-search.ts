import type { Ddl } from "./ddl.ts";

export async function createSearchTables(_ddl: Ddl): Promise<void> {}
