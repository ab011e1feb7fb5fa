import type { Selectable } from "kysely";
import { fixSubject } from "../../core/fixes.ts";
import type { Json } from "../../core/json.ts";
import { slices } from "../../core/lists.ts";
import { type Db, inSlices, type Store } from "../store.ts";
import { eventTable, memoryTable, type Tables } from "../tables.ts";
import { unexpiredSql } from "../view.ts";
import { amongIntegers } from "./sql.ts";

const eventColumns = [
  "pk",
  "id",
  "type",
  "role",
  "speaker",
  "text",
  "metadata",
  "session",
  "position",
  "time",
  "stated_time",
  "utc_offset",
  "sequence",
  "state",
  "spent",
] as const;
const memoryColumns = [
  "pk",
  "id",
  "kind",
  "subject",
  "field",
  "text",
  "metadata",
  "annotations",
  "said_at",
  "happened_on",
  "ends_on",
  "is_standing",
  "archived",
] as const;

type EventRow = Pick<Selectable<Tables["events"]>, (typeof eventColumns)[number]>;
type MemoryRow = Pick<Selectable<Tables["memories"]>, (typeof memoryColumns)[number]>;
export type FoundEvent = ReturnType<typeof eventTable.decode<EventRow>>;
export type FoundMemory = ReturnType<typeof memoryTable.decode<MemoryRow>>;

/** A scope by its name, which a restore cannot give to someone else as it can a row key. */
export interface NamedScope {
  bank: string;
  key: string;
  /** What has expired by then is left out. */
  now: number;
}

/** SQLite prepares a statement anew each time that its limit is a bare parameter. */
const count = "cast($3 as integer)";

/** Runs SQL in which `$scope` is the scope's row key, `$live` hides what has expired, and `$3` on are the parameters. */
function queryScope<Row>(store: Store, { bank, key, now }: NamedScope, text: string, ...parameters: unknown[]) {
  const scope = `(select pk from ${store.table("scopes")} where bank = $1 and key = $2)`;
  const live = unexpiredSql(`$${parameters.length + 3}`);
  const whole = text.replaceAll("$scope", () => scope).replaceAll("$live", () => live);
  const values = [bank, key, ...parameters, ...(text.includes("$live") ? [now] : [])];
  return store.query<Row>(store.kind === "sqlite" ? whole.replaceAll("$", "?") : whole, values);
}

export async function readFoundEvents(store: Store, scope: NamedScope, pks: number[]): Promise<FoundEvent[]> {
  if (pks.length === 0) return [];
  const text = `select ${eventColumns} from ${store.table("events")}
    where pk ${amongIntegers(store, 3)} and scope_pk = $scope and state != 'expired' and $live`;
  return (await queryScope<EventRow>(store, scope, text, JSON.stringify(pks))).map(eventTable.decode);
}

async function readMemories(
  store: Store,
  scope: NamedScope,
  condition: string,
  parameter: unknown,
): Promise<FoundMemory[]> {
  const text = `select ${memoryColumns} from ${store.table("memories")}
    where scope_pk = $scope and value is not null and $live and ${condition}`;
  return (await queryScope<MemoryRow>(store, scope, text, parameter)).map(memoryTable.decode);
}

export async function readFoundMemories(store: Store, scope: NamedScope, pks: number[]): Promise<FoundMemory[]> {
  return pks.length === 0 ? [] : readMemories(store, scope, `pk ${amongIntegers(store, 3)}`, JSON.stringify(pks));
}

/** The current facts that are standing, or the others, newest first. Archived ones are among them. */
export function readFacts(store: Store, scope: NamedScope, standing: boolean, limit: number): Promise<FoundMemory[]> {
  return readMemories(
    store,
    scope,
    `kind = 'fact' and is_standing = ${Number(standing)} order by pk desc limit ${count}`,
    limit,
  );
}

/** The current facts that have a day, month or year. */
export function readDatedFacts(store: Store, scope: NamedScope): Promise<{ pk: number; happenedOn: string }[]> {
  const text = `select pk, happened_on as "happenedOn" from ${store.table("memories")}
    where scope_pk = $scope and kind = 'fact' and value is not null and happened_on is not null`;
  return queryScope(store, scope, text);
}

export interface RecentQuery {
  limit: number;
  /** Only this many characters of each text are read. */
  length: number;
  excludeSession?: string;
  /** Default: the user's and the assistant's, without tool calls. */
  roles?: "user" | "all";
}

/** The newest events that have text, archived or not, newest first. Instructions are not history. */
export async function readRecentEvents(store: Store, scope: NamedScope, query: RecentQuery): Promise<FoundEvent[]> {
  const roles = { user: "and role = 'user'", all: "", spoken: "and role != 'tool' and type != 'tool_call'" }[
    query.roles ?? "spoken"
  ];
  const newest = `order by time desc, sequence desc limit ${count}`;
  const inState = (state: string) => `select * from (
    select pk, time, sequence from ${store.table("events")}
    where scope_pk = $scope and state = '${state}' and role != 'system' and text != '' and $live
      and (session is null or session != $4) ${roles}
    ${newest}) ${state}`;
  const columns = eventColumns.map((name) => (name === "text" ? "substr(text, 1, cast($5 as integer)) as text" : name));
  const text = `select ${columns} from ${store.table("events")}
    where pk in (select pk from (${inState("active")} union all ${inState("archived")}) either ${newest}) ${newest}`;
  return (await queryScope<EventRow>(store, scope, text, query.limit, query.excludeSession ?? "", query.length)).map(
    eventTable.decode,
  );
}

/** Whether the scope has more archived entries than this. */
export async function hasArchived(store: Store, scope: NamedScope, moreThan: number): Promise<boolean> {
  const text = `select 1 as found from ${store.table("search_entries")} where scope_pk = $scope and archived = 1 limit 1 offset ${count}`;
  return (await queryScope(store, scope, text, moreThan)).length > 0;
}

export async function hasFixes(store: Store, scope: NamedScope): Promise<boolean> {
  const text = `select 1 as found from ${store.table("memories")}
    where scope_pk = $scope and kind = 'procedure' and subject = '${fixSubject}' limit 1`;
  return (await queryScope(store, scope, text)).length > 0;
}

/** The latest turns that were quoted by claims which no longer held when they expired. */
export async function readOnceQuoted(store: Store, scope: NamedScope, limit: number): Promise<FoundEvent[]> {
  const text = `select ${eventColumns} from ${store.table("events")}
    where scope_pk = $scope and spent is not null and spent like '%true%' order by pk desc limit ${count}`;
  return (await queryScope<EventRow>(store, scope, text, limit)).map(eventTable.decode);
}

export interface FormerClaimRow {
  /** A fact's old words, in quotation marks, and its present ones. */
  text: string;
  current: string;
  until: number;
  correctedBy: number | null;
  forgotten: 0 | 1;
  eventPk: number | null;
  session: string | null;
  place: number | null;
}

/** What no longer holds, a row for each turn that it quoted: all that was forgotten first, then the latest. */
export function readFormerClaims(store: Store, scope: NamedScope, limit: number): Promise<FormerClaimRow[]> {
  const [memories, revisions, sources] = ["memories", "revisions", "sources"].map(store.table);
  const select = (
    forgotten: 0 | 1,
  ) => `select case when m.kind = 'fact' then coalesce(r.fragment, '') else '' end as text, m.text as current,
      m.said_at as until, m.forgotten, e.pk as "eventPk", e.session, coalesce(e.position, e.sequence) as place,
      (select max(q.event_pk) from ${revisions} n join ${sources} q on q.revision_pk = n.pk
       where n.memory_pk = m.pk and n.said_at = m.said_at and n.pk != r.pk and q.quote_start is not null) as "correctedBy"
    from ${memories} m
    join ${revisions} r on r.memory_pk = m.pk
    left join ${sources} s on s.revision_pk = r.pk and s.quote_start is not null
    left join ${store.table("events")} e on e.pk = s.event_pk
    where m.scope_pk = $scope and m.forgotten = ${forgotten} and (m.version > 1 or m.value is null)
      and m.kind in ('fact', 'profile')
      and (m.forgotten = 1 or (r.op in ('set', 'add') and r.standing = 0 and (r.value = m.value) is not true))`;
  return queryScope(
    store,
    scope,
    `${select(1)} union all select * from (${select(0)} order by r.said_at desc limit ${count}) latest`,
    limit,
  );
}

/** A field or an attribute that the caller has set, a value that it `was` learned to have, and a current fact from the same words. */
export interface Correction {
  fieldPk: number;
  value: Json;
  was: Json;
  saidAt: number;
  factPk: number;
  fact: string;
}

/** Standing facts are left out, since it would do harm to miss one on a guess. */
export async function readCorrections(store: Store, scope: NamedScope): Promise<Correction[]> {
  const [memories, revisions, sources] = ["memories", "revisions", "sources"].map(store.table);
  const rows = await queryScope<Correction & { value: string; was: string }>(
    store,
    scope,
    `select m.pk as "fieldPk", m.value, old.fragment as was, old.said_at as "saidAt", f.pk as "factPk", f.text as fact
    from ${memories} m
    join ${revisions} edit on edit.memory_pk = m.pk and edit.standing = 1 and edit.op = 'set' and edit.job_id is null
    join ${revisions} old on old.memory_pk = m.pk and old.standing = 0 and old.op = 'set'
    join ${sources} s on s.revision_pk = old.pk
    join ${sources} q on q.event_pk = s.event_pk and q.quote_start < s.quote_end and s.quote_start < q.quote_end
    join ${revisions} r on r.pk = q.revision_pk and r.standing = 1
    join ${memories} f on f.pk = r.memory_pk and f.kind = 'fact' and f.is_standing = 0 and f.said_at <= m.said_at
    where m.scope_pk = $scope and m.kind in ('profile', 'entity') and m.version > 1 and m.value is not null
      and m.field not like '@%'`,
  );
  return rows.map((row) => ({ ...row, value: JSON.parse(row.value), was: JSON.parse(row.was) }));
}

/** A span of an event that a fact, a profile field or an entity's attribute was learned from. */
export interface Quote {
  eventPk: number;
  memoryPk: number;
  start: number;
  end: number;
  /** 0 when the memory has since been replaced, retired or deleted. */
  holds: 0 | 1;
  forgotten: 0 | 1;
}

export function readQuotes(store: Store, eventPks: number[]): Promise<Quote[]> {
  if (eventPks.length === 0) return Promise.resolve([]);
  // A claim that no longer stands still holds when its value has come back, as after a rollback.
  return store.query<Quote>(
    `select s.event_pk as "eventPk", m.pk as "memoryPk", s.quote_start as start, s.quote_end as "end",
       case when r.standing = 1 or r.value = m.value then 1 else 0 end as holds, m.forgotten
     from ${store.table("sources")} s
     join ${store.table("revisions")} r on r.pk = s.revision_pk
     join ${store.table("memories")} m on m.pk = r.memory_pk
     where s.event_pk ${amongIntegers(store, 1)} and s.quote_start is not null and r.of_fact = 0
       and (r.op in ('set', 'add') or m.forgotten = 1) and m.kind in ('fact', 'profile', 'entity') and coalesce(m.field, '') not like '@%'`,
    [JSON.stringify(eventPks)],
  );
}

/** The spans that these summaries' present points quote, each with its point's place and its event's expired quotes. */
export function readSummarySpans(db: Db, memoryPks: number[]) {
  return inSlices(memoryPks, (slice) =>
    db
      .selectFrom("revisions")
      .innerJoin("sources", "sources.revision_pk", "revisions.pk")
      .innerJoin("events", "events.pk", "sources.event_pk")
      .select([
        "memory_pk as memoryPk",
        "events.pk as eventPk",
        "quote_start as start",
        "quote_end as end",
        "point",
        "spent",
      ])
      .where("memory_pk", "in", slice)
      .where("standing", "=", 1)
      .where("quote_start", "is not", null)
      .$castTo<Omit<Quote, "holds" | "forgotten"> & { point: number | null } & Pick<EventRow, "spent">>()
      .execute()
      .then((rows) => rows.map(eventTable.decode)),
  );
}

export async function markRecalled(tx: Db, table: "events" | "memories", pks: number[], at: number): Promise<void> {
  for (const slice of slices(pks)) {
    await tx
      .updateTable(table)
      .set({ recalled_at: at })
      .where("pk", "in", slice)
      .where("recalled_at", "<", at)
      .execute();
  }
}
