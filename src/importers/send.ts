import { messageOf } from "../core/errors.ts";
import { isJsonObject, own } from "../core/json.ts";
import { limits } from "../core/limits.ts";
import { groupBy } from "../core/lists.ts";
import { scopeKey } from "../core/scope.ts";
import { settleOverlaps } from "./overlap.ts";
import type { Destination, ImportReport, Outcome, Piece, Settings } from "./types.ts";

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
  const kind = isJsonObject(piece.record) && piece.record.record;
  return typeof kind === "string" ? own(countedAs, kind) : undefined;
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

  function refuse(line: number, message: string): void {
    report.skipped.refused++;
    if (report.problems.length < problemsListed) report.problems.push({ line, message });
    onProblem?.({ line, message });
  }

  function tally(sent: Sendable[], outcomes: Outcome[]): void {
    for (const [i, piece] of sent.entries()) {
      const outcome = outcomes[i] as Outcome;
      const counter = counterOf(piece);
      if (typeof outcome === "object") refuse(piece.line, outcome.problem);
      else if (counter && outcome === "added") report.added[counter]++;
      else if (counter && outcome !== "added") report.skipped[outcome]++;
    }
  }

  async function send(batch: Sendable[]): Promise<void> {
    const messages = batch.filter((piece) => "event" in piece);
    for (const group of groupBy(messages, ({ scope }) => scopeKey(scope)).values()) {
      const scope = group[0]?.scope ?? {};
      const sent = await settleOverlaps(destination, scope, group);
      report.skipped.existing += group.length - sent.length;
      const events = sent.map(({ event }) => event);
      tally(sent, await destination.addEvents(scope, events, { learn, dryRun }));
    }
    const others = batch.filter((piece) => "record" in piece);
    const records = others.map(({ record }) => record);
    if (records.length > 0) tally(others, await destination.addRecords(records, { dryRun }));
  }

  let batch: Sendable[] = [];
  let size = 0;
  for await (const piece of pieces) {
    if ("problem" in piece) {
      refuse(piece.line, piece.problem);
      continue;
    }
    try {
      size += JSON.stringify(piece).length;
    } catch (error) {
      refuse(piece.line, `It cannot be written as JSON: ${messageOf(error)}`);
      continue;
    }
    report.format = piece.format;
    batch.push(piece);
    if (batch.length < limits.pageSize && size < charactersPerCall) continue;
    await send(batch);
    [batch, size] = [[], 0];
  }
  await send(batch);
  report.problems.sort((a, b) => a.line - b.line);
  return report;
}
