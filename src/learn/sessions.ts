import type { Rejection } from "../core/memory.ts";
import type { Learned, Quote, SourceEvent } from "../core/proposal.ts";
import { comparable } from "../core/text.ts";
import { type Asker, roomFor, windowTooSmall } from "./ask.ts";
import { quotesOf, whole } from "./ground/quotes.ts";
import type { Learner, Point } from "./learner.ts";
import { isSpeech, type Passage, passagesOf, windowsOf } from "./passages.ts";
import { procedurePrompt, summarizePrompt } from "./prompts/sessions.ts";

export interface SummaryInput extends Asker {
  session: string;
  events: SourceEvent[];
  rolling: boolean;
  /** The rolling summary so far, whose points compete with the new ones. */
  previous?: { memory: string; points: string[] };
}

const mostPoints = 5;

/** A session's most important points. A long one is read in windows, whose checked points are then narrowed down. */
export async function writeSummary(learner: Learner, input: SummaryInput): Promise<Learned> {
  const { model, session, rolling, previous } = input;
  const passages = passagesOf(input.events.filter(isSpeech));
  const room = Math.min(learner.window, roomFor(model, summarizePrompt([])));
  if (room < 50) throw windowTooSmall(model);

  const rejected: Rejection[] = [];
  const found = (previous?.points ?? []).map((text): Point => ({ text, excerpts: [] }));
  for (const window of windowsOf(passages, room, 0)) {
    const checked = await learner.findPoints(input, window);
    found.push(...checked.points);
    rejected.push(...checked.rejected);
  }
  const distinct = [...new Map(found.map((point) => [comparable(point.text), point])).values()];
  const points = await learner.choosePoints(input, distinct, mostPoints);

  const last = passages.at(-1);
  if (!last || points.length === 0) return { proposals: [], rejected };
  const excerpts = points.flatMap((point) => point.excerpts);
  const events = [...new Set(passages.map(({ event }) => event.key))];
  return {
    rejected,
    proposals: [
      {
        target: { kind: "summary", session, rolling },
        op: "set",
        fragment: points.map(({ text }) => text),
        // A claim is dated by its quotes, so one that only carries points forward cites the last turn read.
        quotes: quotesOf(excerpts.length ? excerpts : [whole(last)]),
        pointQuotes: points.map((point) => quotesOf(point.excerpts)),
        inputs: { events, ...(previous && { memories: [previous.memory] }) },
        prompt: learner.versions.summary,
      },
    ],
  };
}

/** How a session's tool calls solved its task. Every step rests on a call that was made. */
export async function writeProcedure(learner: Learner, input: Asker & { events: SourceEvent[] }): Promise<Learned> {
  const room = roomFor(input.model, procedurePrompt([]));
  if (room < 50) throw windowTooSmall(input.model);
  const passages = input.events.filter(({ role }) => role !== "system").flatMap((event) => opening(event, room));
  const { title, steps, rejected } = await learner.outline(input, passages, room);
  if (!title || steps.length === 0) return { proposals: [], rejected };
  const quotes = [...new Set(steps.map(({ call }) => call.event))].map((event): Quote => {
    const [own] = passagesOf([event]);
    return { event: event.key, start: own?.start ?? 0, end: own ? own.start + own.text.length : 0 };
  });
  const fragment = { ...title, steps: steps.map(({ text }) => text) };
  const inputs = { events: [...new Set(passages.map(({ event }) => event.key))] };
  const prompt = learner.versions.procedure;
  return { proposals: [{ target: { kind: "procedure" }, op: "set", fragment, quotes, inputs, prompt }], rejected };
}

/** An event with its payload, cut short: the method shows in a call's beginning, not in a result's bulk. */
function opening(event: SourceEvent, room: number): Passage[] {
  const payload = event.payload === undefined ? "" : JSON.stringify(event.payload);
  const parts = [event.text, payload].flatMap((text) => passagesOf([{ ...event, text }]));
  const text = parts
    .map((part) => part.text)
    .join(" ")
    .slice(0, Math.min(room, event.role === "tool" ? 300 : 1000))
    .toWellFormed();
  return text ? [{ event, start: 0, text, fresh: true }] : [];
}
