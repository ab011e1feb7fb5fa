import { digest } from "../../core/ids.ts";
import { procedureShape } from "../../core/kinds.ts";
import { pksOf } from "../../core/lists.ts";
import type { Learned } from "../../core/proposal.ts";
import { comparable } from "../../core/text.ts";
import { deleteJob } from "../../store/jobs.ts";
import { memoriesByPk } from "../../store/memories.ts";
import { revisionsOf } from "../../store/revisions.ts";
import type { EventRecord, MemoryRecord } from "../../store/tables.ts";
import { asSource, lastSaid } from "../events.ts";
import { commitLearned } from "../learning/commit.ts";
import type { JobRun } from "../queue/job-run.ts";
import { findRanked } from "../search/search.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { countOutcome, type Outcome } from "./procedures.ts";
import { endsInFailure } from "./session-events.ts";

const candidates = 10;
/** A list of more steps than this is a session's log, not a method. */
const mostSteps = 40;

/**
 * Keeps what a session that has ended shows: a new procedure or, for a task done again, a revision and an outcome.
 * `own` is what this session gave when it ended before.
 */
export async function keepUnasked(
  run: JobRun<"procedure">,
  turns: EventRecord[],
  learned: Learned,
  own: MemoryRecord | undefined,
): Promise<void> {
  const written = procedureShape.safeParse(learned.proposals[0]?.fragment).data;
  const endedBadly = endsInFailure(turns);
  // Where the model and the last call disagree, the session shows nothing.
  const solved = written !== undefined && written.steps.length <= mostSteps && !endedBadly;
  const failed = written === undefined && endedBadly;
  const known = own ?? (solved || failed ? await doneBefore(run, turns, written) : undefined);
  await run.commit(async (write) => {
    const [earlier] = await memoriesByPk(write, known ? [known.pk] : []);
    const revises = solved && (!earlier || (await isModelsOwn(write, earlier)));
    const target = { kind: "procedure", id: earlier?.id } as const;
    const proposals = revises ? learned.proposals.map((one) => ({ ...one, target })) : [];
    const [revised = earlier] = await commitLearned(write, run, { ...learned, proposals }, { said: lastSaid(turns) });
    if (earlier?.value && revised && !own) await countOnce(write, revised, turns, solved ? "success" : "failure");
    await deleteJob(write, run.job.pk);
  });
}

/** Similarity only offers candidates. It takes an equal name, or the model's word, to make two tasks one. */
async function doneBefore(run: JobRun, turns: EventRecord[], written: { name: string; when: string } | undefined) {
  const { ref, view, model } = run;
  const requests = turns.filter(({ role, text }) => role === "user" && text.trim());
  const query = written ? `${written.name} ${written.when}` : (requests[0]?.text.slice(0, 2000) ?? "");
  if (!query) return undefined;
  const request = { query, alsoRead: [], collections: [], limit: candidates, archived: true, rerank: false };
  const ranked = pksOf(await findRanked(ref, { ...request, kinds: ["procedure"] })).slice(0, candidates);
  const tasks = (await memoriesByPk(view, ranked))
    .filter((memory) => memory.value !== null)
    .sort((a, b) => ranked.indexOf(a.pk) - ranked.indexOf(b.pk))
    .map((memory) => ({ ...procedureShape.parse(memory.value), memory }));
  const named = written && tasks.find(({ name }) => comparable(name) === comparable(written.name));
  if (named) return named.memory;
  const { sameTask } = await import("../../learn/same-task.ts");
  return (await sameTask({ model, signal: ref.signal }, requests.map(asSource), tasks))?.memory;
}

/** What a person wrote, edited or deleted is not written over. */
async function isModelsOwn(write: ScopeWrite, { pk }: MemoryRecord): Promise<boolean> {
  return (await revisionsOf(write, [pk])).at(-1)?.author.type === "model";
}

/** A session that is opened again ends again, and is still one use. */
async function countOnce(write: ScopeWrite, memory: MemoryRecord, turns: EventRecord[], outcome: Outcome) {
  const lastCounted = digest(turns[0]?.session ?? "", outcome);
  if (memory.annotations.lastCounted !== lastCounted) await countOutcome(write, memory, outcome, { lastCounted });
}
