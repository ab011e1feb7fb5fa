import { randomBytes } from "node:crypto";
import type { Ddl } from "./ddl.ts";

/** `../search/tables.ts` says what each column means. */
export async function upgradeSearchTables({ run, index, qualified }: Ddl): Promise<void> {
  const firstStamp = randomBytes(3).toString("hex");
  await run(`alter table ${qualified("search_scopes")} add column stamps text not null default '${firstStamp}'`);
  await run(`alter table ${qualified("search_scopes")} add column outdated smallint not null default 0`);
  await run(`update ${qualified("search_scopes")} set outdated = 1`);
  await index("events", "with_expired_quotes", "scope_pk, pk", { where: "spent is not null" });
  await index("search_scopes", "outdated", "scope_pk", { where: "outdated = 1" });
}
