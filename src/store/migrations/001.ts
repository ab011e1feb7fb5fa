import { createCoreTables } from "./001-core.ts";
import { createSearchTables } from "./001-search.ts";
import type { Ddl } from "./ddl.ts";

export async function createFirstFormat(ddl: Ddl): Promise<void> {
  await createCoreTables(ddl);
  await createSearchTables(ddl);
}
