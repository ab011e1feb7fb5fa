import { randomBytes } from "node:crypto";
import type { Ddl } from "./ddl.ts";

/** `../search/tables.ts` says what each column means. */
export async function upgradeSearchTables({ run, qualified }: Ddl): Promise<void> {
  const firstStamp = randomBytes(3).toString("hex");
  await run(`alter table ${qualified("search_scopes")} add column stamps text not null default '${firstStamp}'`);
}
