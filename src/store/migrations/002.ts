import { upgradeCoreTables } from "./002-core.ts";
import { upgradeSearchTables } from "./002-search.ts";
import { createServerTables } from "./002-server.ts";
import type { Ddl } from "./ddl.ts";

export async function upgradeToSecondFormat(ddl: Ddl): Promise<void> {
  await upgradeCoreTables(ddl);
  await upgradeSearchTables(ddl);
  await createServerTables(ddl);
}
