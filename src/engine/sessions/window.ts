import { asIngatError } from "../../core/errors.ts";
import { countTokens } from "../../core/tokens.ts";
import { countTurns, findSession, turnsOf } from "../../store/sessions.ts";
import type { EventRecord } from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";
import type { ScopeRef } from "../engine.ts";
import { describeEvent } from "../events.ts";
import { viewOf } from "../write/scope.ts";
import { cutsIn } from "./cuts.ts";
import { queueRollingSummary, rollingSummary } from "./rolling.ts";
import type { SessionWindow } from "./window-result.ts";

/** What chat formats spend on a message's role and delimiters. */
const tokensPerTurn = 4;
const turnsPerRead = 100;
const pieces = /[\s\S]{1,4000}/gu;

/** Stops counting once past `limit`. */
function tokensIn(texts: (string | null)[], limit: number): number {
  let tokens = 0;
  for (const text of texts) {
    for (const [piece] of (text ?? "").matchAll(pieces)) {
      tokens += countTokens(piece);
      if (tokens > limit) return tokens;
    }
  }
  return tokens;
}

const costOf = ({ speaker, text, payload }: EventRecord, limit: number) =>
  tokensPerTurn + tokensIn([speaker, text, JSON.stringify(payload)], limit);

/** A way to begin the window, and what it costs from there on. */
interface Start {
  index: number;
  tokens: number;
}

export async function readWindow(ref: ScopeRef, id: string, maxTokens: number): Promise<SessionWindow> {
  const { engine } = ref;
  const view = await viewOf(ref);
  const session = await findSession(view, id);
  if (!session) return { turns: [], omitted: 0, tokens: 0 };
  const { turns, starts } = await newestTurns(view, id, maxTokens);
  const describe = (rows: EventRecord[]) => rows.map((row) => describeEvent(row, ref.scope));
  const widest = starts.at(-1);
  const newest = turns.at(-1);
  if (!newest || widest?.index === 0) return { turns: describe(turns), omitted: 0, tokens: widest?.tokens ?? 0 };

  // The newest turn comes before the summary, and the summary before older turns.
  const room = Math.min(Math.floor(maxTokens / 2), maxTokens - (starts[0]?.tokens ?? 0));
  const summary = fitPoints((await rollingSummary(ref, view, id))?.points ?? [], room);
  const left = maxTokens - summary.tokens;
  const start = starts.findLast(({ tokens }) => tokens <= left);
  const shortened = start ? undefined : shorten(newest, left);
  const kept = start ? turns.slice(start.index) : shortened ? [shortened] : [];

  const from = kept[0]?.position ?? session.nextPosition;
  if (session.summarizedTo < from) {
    // Reading half of the window ahead keeps the next turns covered, without a model call for each.
    const upTo = kept[Math.floor(kept.length / 2)]?.position ?? from;
    await queueRollingSummary(ref, id, upTo).catch((error) => engine.report(asIngatError(error)));
  }
  return {
    ...(summary.text && { summary: summary.text }),
    turns: describe(kept),
    omitted: await countTurns(view, id, from),
    ...(shortened && { truncated: true }),
    tokens: summary.tokens + (start?.tokens ?? (shortened ? costOf(shortened, left) : 0)),
  };
}

/** The turns that fit and some before them, oldest first, with the starts that fit, cheapest first. */
async function newestTurns(view: ScopeView, session: string, maxTokens: number) {
  const newestFirst: EventRecord[] = [];
  const totals: number[] = [];
  let tokens = 0;
  for (let last = false; !last; ) {
    // One read past the budget finds the calls that the oldest results answer.
    last = tokens > maxTokens;
    const part = { before: newestFirst.at(-1)?.position ?? undefined, newestFirst: true, limit: turnsPerRead };
    const rows = await turnsOf(view, session, part);
    for (const row of rows) {
      if (tokens <= maxTokens) tokens += costOf(row, maxTokens);
      if (tokens <= maxTokens) totals.push(tokens);
    }
    newestFirst.push(...rows);
    last ||= rows.length < turnsPerRead;
  }
  const turns = newestFirst.reverse();
  const cuts = cutsIn(turns);
  const starts = totals.map((tokens, age): Start => ({ index: turns.length - 1 - age, tokens }));
  return { turns, starts: starts.filter(({ index }) => cuts[index]) };
}

/** The newest points that fit. */
function fitPoints(points: string[], limit: number): { text: string; tokens: number } {
  for (let first = 0; first < points.length; first++) {
    const text = points.slice(first).join("\n");
    const tokens = tokensPerTurn + tokensIn([text], limit);
    if (tokens <= limit) return { text, tokens };
  }
  return { text: "", tokens: 0 };
}

/** The end of a message, where the request usually is. A tool's call or result is never cut. */
function shorten(turn: EventRecord, limit: number): EventRecord | undefined {
  if (turn.type === "tool_call" || turn.role === "tool") return undefined;
  for (let length = Math.min(turn.text.length, limit * 6); length > 0; length = Math.floor(length * 0.9)) {
    const end = turn.text.slice(-length).replace(/^[\udc00-\udfff]/, "");
    const cut = { ...turn, payload: undefined, text: length < turn.text.length ? `…${end}` : end };
    if (costOf(cut, limit) <= limit) return cut;
  }
  return undefined;
}
