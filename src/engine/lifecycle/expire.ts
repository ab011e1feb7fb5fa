import { applyClaim, fold } from "../../core/claim.ts";
import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { isInternal } from "../../core/slot.ts";
import { hasExpired } from "../../store/conditions.ts";
import { copiesOf } from "../../store/events.ts";
import { blankJobErrors, releaseJobEvents } from "../../store/jobs.ts";
import { blankContexts, updateEvents } from "../../store/lifecycle.ts";
import { deleteRejections } from "../../store/rejections.ts";
import { deleteRevisions, revisionsOf } from "../../store/revisions.ts";
import { lockScope, updateScope } from "../../store/scopes.ts";
import type { MemoryRow, RevisionRow } from "../../store/tables.ts";
import { Directory } from "../entities/directory.ts";
import { entityRows } from "../entities/read.ts";
import { asClaim, saveMemory } from "../memories/refold.ts";
import { dropExpired, markSpent } from "../memories/spent.ts";
import { type ScopeWrite, writeOn } from "../scopes.ts";

/** What is left of an expired event. Its id and session stay, so that erasing either still reaches what came of it. */
const husk = {
  state: "expired",
  text: "",
  payload: null,
  metadata: "{}",
  speaker: null,
  position: null,
  expires_at: null,
} as const;

/** Drops whatever may echo a scope's events without saying which, and makes work in flight start again. */
export async function dropEchoes({ tx, scope }: ScopeWrite): Promise<void> {
  await updateScope(tx, scope.pk, { erasures: ++scope.erasures });
  await deleteRejections(tx, scope.pk);
  await blankJobErrors(tx, scope.pk);
}

/** Empties events and their copies. What was learned from them stays. */
export async function expireEvents(write: ScopeWrite, pks: number[]): Promise<void> {
  if (pks.length === 0) return;
  const { engine, tx, scope } = write;
  await dropEchoes(write);
  await releaseJobEvents(tx, pks);
  await blankContexts(tx, pks);
  await engine.index.remove(tx, scope.pk, { events: pks });
  await updateEvents(tx, pks, husk);
  for (const [pk, copies] of groupBy(await copiesOf(tx, pks), (copy) => copy.scope_pk)) {
    const holder = await lockScope(tx, { pk });
    if (holder) await expireEvents(await writeOn(engine, tx, holder), pksOf(copies));
  }
}

/** An entity goes with its last attribute. */
export async function expireMemories(write: ScopeWrite, memories: MemoryRow[]): Promise<void> {
  const { tx, scope } = write;
  await dropExpired(write, memories);
  const subjects = memories.flatMap(({ kind, subject }) => (kind === "entity" && subject ? [subject] : []));
  if (subjects.length === 0) return;
  const directory = await Directory.read(tx, scope.pk);
  for (const root of unique(subjects.map((subject) => directory.root(subject)))) {
    const rows = await entityRows(tx, scope.pk, directory.members(root));
    if (root !== selfEntity && rows.every(isInternal)) await dropExpired(write, rows);
  }
}

/**
 * The longest run of expired revisions, from the oldest on, that no later value depends on. An entity's
 * names keep theirs: each ties the name to an event, and erasure needs every tie.
 */
export function spentRevisions(memory: MemoryRow, history: RevisionRow[], now: number): RevisionRow[] {
  if (isInternal(memory)) return [];
  const claims = history.map(asClaim);
  const { happenedOn } = fold(claims);
  const firstLive = history.findIndex((row) => !hasExpired(row, now));
  const gives = (value: unknown, row: RevisionRow) => (JSON.stringify(value) ?? null) === row.value;
  // A repeat of the present value stays until that is replaced, since only then is its turn known to be outdated.
  const replaced = history.findLastIndex((row) => !row.standing);
  const firstRepeat = history.findIndex((row, index) => index > replaced && row.job_id !== null);
  const bounds = [history.length - 1, firstLive, firstRepeat].filter((index) => index >= 0);
  for (let cut = Math.min(...bounds); cut > 0; cut--) {
    const first = claims[cut];
    if (!first || !gives(applyClaim(undefined, first), first.row)) continue;
    const rest = fold(claims.slice(cut));
    if (rest.happenedOn === happenedOn && rest.steps.every((step) => gives(step.value, step.claim.row)))
      return history.slice(0, cut);
  }
  return [];
}

/** Returns how many revisions it deleted. */
export async function expireHistory(write: ScopeWrite, memory: MemoryRow): Promise<number> {
  const history = await revisionsOf(write.tx, [memory.pk]);
  const spent = spentRevisions(memory, history, write.now);
  if (spent.length === 0) return 0;
  await markSpent(write, memory, spent);
  await deleteRevisions(write.tx, pksOf(spent));
  await saveMemory(write, memory, { history_from: history[spent.length]?.said_at });
  return spent.length;
}
