import type { Ddl } from "./ddl.ts";

/** `../tables.ts` says what each column means. */
export async function upgradeCoreTables({ table, index, run, qualified, name, ownedBy }: Ddl): Promise<void> {
  const flag = "smallint not null default 0";
  const added = {
    scopes: ["stamped_at bigint not null default 0"],
    events: ["stated_time bigint", `restored ${flag}`],
    memories: [`is_standing ${flag}`, "cues text not null default '[]'", "ends_on text", `forgotten ${flag}`],
    revisions: [
      ...["is_standing smallint", "cues text", "ends_on text", `value_hash ${name}`],
      ...[`amends ${flag}`, `forgets ${flag}`, `of_fact ${flag}`],
    ],
    sources: ["point integer"],
    tombstones: ["erased_at bigint"],
  };
  for (const [name, columns] of Object.entries(added)) {
    for (const column of columns) await run(`alter table ${qualified(name)} add column ${column}`);
  }
  await index("revisions", "in_order", "memory_pk, said_at, sequence, ordinal");
  await index("revisions", "holding", "memory_pk", { where: "standing = 1" });
  await index("revisions", "by_value", "memory_pk, value_hash");
  await run(`update ${qualified("revisions")} set value = null where op in ('add', 'remove')`);

  // What needs the fold is left to `engine/transfer/upgrade.ts`.
  await table("pending_upgrades", [`scope_pk bigint not null primary key ${ownedBy("scopes")}`]);
  await run(`insert into ${qualified("pending_upgrades")}
    select scope_pk from ${qualified("events")} where time > recorded_at + 86400000
    union select m.scope_pk from ${qualified("memories")} m join ${qualified("revisions")} r on r.memory_pk = m.pk
      where m.kind = 'entity' or r.said_at > r.created_at + 86400000`);
}
