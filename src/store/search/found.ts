import type { Selectable } from "kysely";
import { slices } from "../../core/lists.ts";
import { type Db, inSlices, type Store } from "../store.ts";
import { eventTable, memoryTable, type Tables } from "../tables.ts";
import { unexpired } from "../view.ts";
import { amongIntegers, parameter } from "./sql.ts";

const eventColumns = [
  "pk",
  "id",
  "type",
  "role",
  "speaker",
  "text",
  "metadata",
  "session",
  "time",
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
}

function readLive<Row>(store: Store, select: string, scope: NamedScope, pks: number[], now: number): Promise<Row[]> {
  if (pks.length === 0) return Promise.resolve([]);
  const p = (n: number) => parameter(store, n);
  return store.query<Row>(
    `${select} and pk ${amongIntegers(store, 1)} and (expires_at is null or expires_at > ${p(2)})
       and scope_pk = (select pk from ${store.table("scopes")} where bank = ${p(3)} and key = ${p(4)})`,
    [JSON.stringify(pks), now, scope.bank, scope.key],
  );
}

export async function readFoundEvents(
  store: Store,
  scope: NamedScope,
  pks: number[],
  now: number,
): Promise<FoundEvent[]> {
  const select = `select ${eventColumns} from ${store.table("events")} where state != 'expired'`;
  return (await readLive<EventRow>(store, select, scope, pks, now)).map(eventTable.decode);
}

export async function readFoundMemories(
  store: Store,
  scope: NamedScope,
  pks: number[],
  now: number,
): Promise<FoundMemory[]> {
  const select = `select ${memoryColumns} from ${store.table("memories")} where value is not null`;
  return (await readLive<MemoryRow>(store, select, scope, pks, now)).map(memoryTable.decode);
}

/** A span of an event that a fact, a profile field or an entity's attribute was learned from. */
export interface Quote {
  eventPk: number;
  memoryPk: number;
  start: number;
  end: number;
  /** 0 when the memory has since been replaced, retired or deleted. */
  holds: 0 | 1;
}

export function readQuotes(store: Store, eventPks: number[]): Promise<Quote[]> {
  if (eventPks.length === 0) return Promise.resolve([]);
  // A claim that no longer stands still holds when its value has come back, as after a rollback.
  return store.query<Quote>(
    `select s.event_pk as "eventPk", m.pk as "memoryPk", s.quote_start as start, s.quote_end as "end",
       case when r.standing = 1 or r.value = m.value then 1 else 0 end as holds
     from ${store.table("sources")} s
     join ${store.table("revisions")} r on r.pk = s.revision_pk
     join ${store.table("memories")} m on m.pk = r.memory_pk
     where s.event_pk ${amongIntegers(store, 1)} and s.quote_start is not null and r.op in ('set', 'add')
       and m.kind in ('fact', 'profile', 'entity') and coalesce(m.field, '') not like '@%'`,
    [JSON.stringify(eventPks)],
  );
}

/** The spans that these summaries' present points quote, each with its event's spent quotes. */
export function readSummarySpans(db: Db, memoryPks: number[]) {
  return inSlices(memoryPks, (slice) =>
    db
      .selectFrom("revisions")
      .innerJoin("sources", "sources.revision_pk", "revisions.pk")
      .innerJoin("events", "events.pk", "sources.event_pk")
      .select(["memory_pk as memoryPk", "events.pk as eventPk", "quote_start as start", "quote_end as end", "spent"])
      .where("memory_pk", "in", slice)
      .where("standing", "=", 1)
      .where("quote_start", "is not", null)
      .$castTo<Omit<Quote, "holds"> & Pick<EventRow, "spent">>()
      .execute()
      .then((rows) => rows.map(eventTable.decode)),
  );
}

export interface RecentQuery {
  scopePk: number;
  limit: number;
  now: number;
  excludeSession?: string;
}

/** The newest active events that have text, newest first. Instructions are not history. */
export async function readRecentEvents(db: Db, query: RecentQuery): Promise<FoundEvent[]> {
  const { scopePk, limit, now, excludeSession } = query;
  let rows = db
    .selectFrom("events")
    .select(eventColumns)
    .where("scope_pk", "=", scopePk)
    .where("state", "=", "active")
    .where("role", "!=", "system")
    .where("text", "!=", "")
    .where(unexpired(now));
  if (excludeSession !== undefined) rows = rows.where("session", "is distinct from", excludeSession);
  return (await rows.orderBy("time", "desc").orderBy("sequence", "desc").limit(limit).execute()).map(eventTable.decode);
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
