import { upgradeSearchTables } from "./002-search.ts";
import { createServerTables } from "./002-server.ts";
import type { Ddl } from "./ddl.ts";

export async function upgradeToSecondFormat(ddl: Ddl): Promise<void> {
  await upgradeSearchTables(ddl);
  await createServerTables(ddl);
}
