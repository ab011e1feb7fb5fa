import { messageOf } from "../core/errors.ts";
import { own } from "../core/json.ts";
import { limits } from "../core/limits.ts";
import { groupBy } from "../core/lists.ts";
import { scopeKey } from "../core/scope.ts";
import { MemoryRecords } from "./memories.ts";
import { settleOverlaps } from "./overlap.ts";
import { objectIn } from "./reading/loose.ts";
import { Notes } from "./reading/notes.ts";
import type { Destination, ImportReport, Outcome, Piece, Settings } from "./reading/types.ts";

type Sendable = Exclude<Piece, { problem: string }>;
type Counted = keyof ImportReport["added"];

/** Well under what a request may hold, at three bytes a character. */
const charactersPerCall = 2_000_000;
const problemsListed = 100;

const countedAs: Record<string, Counted> = {
  event: "events",
  memory: "memories",
  session: "sessions",
  item: "items",
  document: "documents",
  job: "jobs",
};

function counterOf(piece: Sendable): Counted | undefined {
  if ("event" in piece) return "events";
  // To a user, an entity's name and type are no memories.
  if ("memory" in piece) return piece.memory.field?.startsWith("@") ? undefined : "memories";
  const kind = objectIn(piece.record).record;
  return typeof kind === "string" ? own(countedAs, kind) : undefined;
}

/** The store names an id that it holds with other text, as after an edit in the app. */
function isOtherVersion(piece: Sendable, outcome: Outcome): boolean {
  return (
    "event" in piece &&
    piece.hasOwnId === true &&
    typeof outcome === "object" &&
    outcome.problem.includes(`"${piece.event.id}" belongs`)
  );
}

/** Stores pieces a batch at a time, and counts what became of them. */
export async function sendPieces(
  destination: Destination,
  pieces: AsyncIterable<Piece>,
  { learn, dryRun, onProblem }: Settings,
): Promise<ImportReport> {
  const report: ImportReport = {
    format: "messages",
    dryRun,
    added: { events: 0, memories: 0, sessions: 0, items: 0, documents: 0, jobs: 0 },
    skipped: { existing: 0, erased: 0, expired: 0, refused: 0 },
    problems: [],
    notes: [],
  };

  const notes = new Notes();
  const memories = new MemoryRecords(destination);

  function refuse({ file, line }: Piece, message: string): void {
    const problem = { ...(file && { file }), line, message };
    report.skipped.refused++;
    if (report.problems.length < problemsListed) report.problems.push(problem);
    onProblem?.(problem);
  }

  function tally(sent: Sendable[], outcomes: Outcome[]): void {
    for (const [i, piece] of sent.entries()) {
      const outcome = outcomes[i] as Outcome;
      const counter = counterOf(piece);
      if (isOtherVersion(piece, outcome)) {
        report.skipped.existing++;
        notes.count("Messages that are stored in another version, which stands");
      } else if (typeof outcome === "object") refuse(piece, outcome.problem);
      else if (counter && outcome === "added") report.added[counter]++;
      else if (counter && outcome !== "added") report.skipped[outcome]++;
    }
  }

  async function send(batch: Sendable[]): Promise<void> {
    const messages = batch.filter((piece) => "event" in piece);
    for (const group of groupBy(messages, (piece) => `${piece.learn !== false}${scopeKey(piece.scope)}`).values()) {
      const scope = group[0]?.scope ?? {};
      const sent = await settleOverlaps(destination, scope, group);
      report.skipped.existing += group.length - sent.length;
      const events = sent.map(({ event }) => event);
      tally(sent, await destination.addEvents(scope, events, { learn: learn && group[0]?.learn !== false, dryRun }));
    }
    const others = batch.filter((piece) => "record" in piece || "memory" in piece);
    const records = [];
    for (const piece of others) records.push("record" in piece ? piece.record : await memories.recordOf(piece));
    if (records.length > 0) tally(others, await destination.addRecords(records, { dryRun }));
  }

  let batch: Sendable[] = [];
  let size = 0;
  async function flush(): Promise<void> {
    await send(batch);
    [batch, size] = [[], 0];
  }
  for await (const piece of pieces) {
    if ("problem" in piece) {
      refuse(piece, piece.problem);
      continue;
    }
    // An overlap is judged against what is stored, so one file's thread is stored before the next file's is judged.
    if ("placeId" in piece && batch.length > 0 && batch.at(-1)?.file !== piece.file) await flush();
    try {
      size += JSON.stringify(piece).length;
    } catch (error) {
      refuse(piece, `It cannot be written as JSON: ${messageOf(error)}`);
      continue;
    }
    report.format = piece.format;
    batch.push(piece);
    if (batch.length >= limits.pageSize || size >= charactersPerCall) await flush();
  }
  await flush();
  report.problems.sort((a, b) => (a.file ?? "").localeCompare(b.file ?? "") || a.line - b.line);
  return { ...report, notes: notes.list() };
}
