import type { Ddl } from "./ddl.ts";

export async function createKnowledgeTables(_ddl: Ddl): Promise<void> {}
