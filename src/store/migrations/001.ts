import { createCoreTables } from "./001-core.ts";
import { createKeyTables } from "./001-keys.ts";
import { createKnowledgeTables } from "./001-knowledge.ts";
import { createMemoryBankTables } from "./001-memory-bank.ts";
import { createSearchTables } from "./001-search.ts";
import { createValueTables } from "./001-values.ts";
import type { Ddl } from "./ddl.ts";

export async function createFirstFormat(ddl: Ddl): Promise<void> {
  await createCoreTables(ddl);
  await createSearchTables(ddl);
  await createKnowledgeTables(ddl);
  await createValueTables(ddl);
  await createKeyTables(ddl);
  await createMemoryBankTables(ddl);
}
