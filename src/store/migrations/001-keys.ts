import type { Ddl } from "./ddl.ts";

export async function createKeyTables(_ddl: Ddl): Promise<void> {}
