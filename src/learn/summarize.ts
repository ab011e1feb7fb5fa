import { z } from "zod";
import type { Rejection } from "../core/memory.ts";
import type { Learned, SourceEvent } from "../core/proposal.ts";
import { comparable } from "../core/text.ts";
import { type Asker, ask, roomFor, shrinking, smallWindow, spareTokens, windowTooSmall } from "./ask.ts";
import { type Citation, citationsShape, type Excerpt, quotesOf, whole } from "./ground/evidence.ts";
import { refused } from "./ground/findings.ts";
import { Evidence } from "./ground/support.ts";
import { judge } from "./judge.ts";
import { contentWords } from "./language/words.ts";
import { isSpeech, type Passage, passagesOf, windowsOf } from "./passages.ts";
import { smallVersion } from "./prompts/small.ts";
import { choosePrompt, summarizePrompt, summarizeVersion } from "./prompts/summarize.ts";
import { badReply, listIn, readReply } from "./reply.ts";
import { chooseSentences } from "./small/points.ts";

export interface SummaryInput extends Asker {
  session: string;
  events: SourceEvent[];
  rolling: boolean;
  /** The rolling summary so far, whose points compete with the new ones. */
  previous?: { memory: string; points: string[] };
}

interface Point {
  text: string;
  /** None for a point that is carried forward. */
  excerpts: Excerpt[];
}

interface Checked {
  points: Point[];
  rejected: Rejection[];
}

const mostPoints = 5;
const pointShape = z.object({ quotes: citationsShape, text: z.string().trim().max(2000) });

/** A session's most important points. A long one is read in windows, whose checked points are then narrowed down. */
export function summarize(input: SummaryInput): Promise<Learned> {
  return shrinking(input.model, async (model) => {
    const asker = { model, signal: input.signal };
    const { session, rolling, previous } = input;
    const passages = passagesOf(input.events.filter(isSpeech));
    const room = roomFor(model, summarizePrompt([]));
    if (room < 50) throw windowTooSmall(model);

    const rejected: Rejection[] = [];
    let points = (previous?.points ?? []).map((text): Point => ({ text, excerpts: [] }));
    for (const window of windowsOf(passages, model.small ? Math.min(room, smallWindow) : room, 0)) {
      const checked = await (model.small ? quotedPoints : writtenPoints)(asker, window);
      points.push(...checked.points);
      rejected.push(...checked.rejected);
    }
    points = await narrow(asker, [...new Map(points.map((point) => [comparable(point.text), point])).values()]);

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
          prompt: model.small ? smallVersion : summarizeVersion,
        },
      ],
    };
  });
}

async function quotedPoints(asker: Asker, window: Passage[]): Promise<Checked> {
  const choices = await chooseSentences(asker, window);
  return {
    points: choices.flatMap(({ chosen }) => chosen ?? []),
    rejected: choices.flatMap(({ point, chosen }) =>
      chosen ? [] : refused("summary", point, "No one sentence says it.").rejected,
    ),
  };
}

/** Keeps the points that their quotes support, and asks the model about the doubtful ones. */
async function writtenPoints(asker: Asker, window: Passage[]): Promise<Checked> {
  const readings = (await propose(asker, window)).map(({ text, quotes }) => {
    const found = Evidence.find(quotes, window, true);
    const evidence = found instanceof Evidence ? found : undefined;
    const fault = found instanceof Evidence ? found.fault(text, { as: "statement" }) : found;
    return { text, quote: quotes[0]?.text, evidence, fault };
  });
  const doubtful = readings.filter(({ fault }) => fault?.doubt);
  const answers = await judge(
    asker,
    doubtful.map(({ text, evidence }) => ({ claim: text, said: evidence?.lines })),
  );
  const points: Point[] = [];
  const rejected: Rejection[] = [];
  for (const reading of readings) {
    const { text, quote, evidence, fault } = reading;
    if (fault && !answers[doubtful.indexOf(reading)]?.confirmed)
      rejected.push(...refused("summary", text, fault.reason, quote).rejected);
    else if (evidence) points.push({ text, excerpts: evidence.excerpts });
  }
  return { points, rejected };
}

async function propose(asker: Asker, window: Passage[]): Promise<{ text: string; quotes: Citation[] }[]> {
  const reply = readReply(await ask(asker, summarizePrompt(window)), ["points"]);
  const points = z.array(pointShape).safeParse(listIn(reply, "points")).data;
  if (!points) throw badReply("has a point without its text or its quotes");
  return points;
}

async function narrow(asker: Asker, all: Point[]): Promise<Point[]> {
  // A small model's choice is no better than the points that name the most things.
  const weight = ({ text }: Point) => contentWords(text).reduce((sum, { exact }) => sum + (exact ? 3 : 1), 0);
  if (asker.model.small) {
    const heaviest = all
      .toReversed()
      .sort((a, b) => weight(b) - weight(a))
      .slice(0, mostPoints);
    return all.filter((point) => heaviest.includes(point));
  }
  const promptFor = (points: Point[]) =>
    choosePrompt(points.map(({ text }) => text.slice(0, asker.model.contextTokens / 4)));
  const queue = [...all];
  let kept = queue.splice(0, mostPoints);
  while (queue.length > 0) {
    const group = [...kept, ...queue.splice(0, 1)];
    while (queue[0] && group.length < 60 && spareTokens(asker.model, promptFor([...group, queue[0]])) > 60)
      group.push(...queue.splice(0, 1));
    const keep = listIn(readReply(await ask(asker, promptFor(group)), ["keep"]), "keep")
      .map(Number)
      .slice(0, mostPoints);
    kept = group.filter((_, index) => keep.includes(index + 1));
    if (kept.length === 0) throw badReply("keeps none of the points");
  }
  return kept;
}
