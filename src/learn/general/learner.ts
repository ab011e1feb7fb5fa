import { z } from "zod";
import type { Rejection } from "../../core/memory.ts";
import { type Asker, ask, spareTokens } from "../ask.ts";
import { citationsShape } from "../ground/evidence.ts";
import { refused } from "../ground/findings.ts";
import { Evidence } from "../ground/support.ts";
import { spoken } from "../ground/values.ts";
import { backs, contentWords, readWords } from "../language/words.ts";
import type { Learner, Outline, Point } from "../learner.ts";
import { isCall, type Passage, windowsOf } from "../passages.ts";
import { choosePrompt, procedurePrompt, summarizePrompt } from "../prompts/sessions.ts";
import { badReply, listIn, readReply } from "../reply.ts";
import { extract } from "./extract.ts";
import { judge } from "./judge.ts";

export const generalLearner: Learner = {
  versions: { summary: "summarize/1", procedure: "procedure/1" },
  window: Infinity,
  extract,
  judge,
  findPoints,
  choosePoints,
  outline: describeCalls,
};

const pointShape = z.object({ quotes: citationsShape, text: z.string().trim().max(2000) });

/** Keeps the points that their quotes support, and asks the model about the doubtful ones. */
async function findPoints(asker: Asker, window: Passage[]) {
  const reply = readReply(await ask(asker, summarizePrompt(window)), ["points"]);
  const proposed = z.array(pointShape).safeParse(listIn(reply, "points")).data;
  if (!proposed) throw badReply("has a point without its text or its quotes");
  const readings = proposed.map(({ text, quotes }) => {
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

async function choosePoints(asker: Asker, all: Point[], most: number): Promise<Point[]> {
  const promptFor = (points: Point[]) =>
    choosePrompt(points.map(({ text }) => text.slice(0, asker.model.contextTokens / 4)));
  const queue = [...all];
  let kept = queue.splice(0, most);
  while (queue.length > 0) {
    const group = [...kept, ...queue.splice(0, 1)];
    while (queue[0] && group.length < 60 && spareTokens(asker.model, promptFor([...group, queue[0]])) > 60)
      group.push(...queue.splice(0, 1));
    const keep = listIn(readReply(await ask(asker, promptFor(group)), ["keep"]), "keep")
      .map(Number)
      .slice(0, most);
    kept = group.filter((_, index) => keep.includes(index + 1));
    if (kept.length === 0) throw badReply("keeps none of the points");
  }
  return kept;
}

const replyShape = z.object({
  name: z.string().trim().nullish(),
  when: z.string().trim().nullish(),
  steps: z.array(z.object({ call: z.coerce.number().catch(0), text: z.string().trim() })).default([]),
});

/** The keys under which tool calls are commonly recorded, which say nothing of the tool. */
const envelope = /"(name|tool|toolName|toolCallId|id|type|function|args|arguments|input)":/g;

async function describeCalls(asker: Asker, passages: Passage[], room: number): Promise<Outline> {
  const rejected: Rejection[] = [];
  const steps: Outline["steps"] = [];
  let title: Outline["title"];
  for (const window of windowsOf(passages, room, 2)) {
    if (!window.some((passage) => passage.fresh && isCall(passage))) continue;
    const reply = replyShape.safeParse(readReply(await ask(asker, procedurePrompt(window)), ["steps"])).data;
    if (!reply || (reply.steps.length > 0 && !reply.name)) throw badReply("is not a procedure with a name and steps");
    if (reply.name && reply.steps.length > 0)
      title ??= { name: reply.name.slice(0, 200), when: reply.when || reply.name };
    for (const { call: n, text } of reply.steps) {
      const call = [window[n - 1] ?? [], window].flat().find((passage) => isCall(passage) && describes(text, passage));
      const reason = call ? inventedIn(text, passages) : "No such call was made.";
      if (reason) rejected.push(...refused("procedure", text, reason).rejected);
      else if (call?.fresh) steps.push({ text, call });
    }
  }
  return { title, steps, rejected };
}

function describes(step: string, call: Passage): boolean {
  const called = contentWords(spoken(call.text.replace(envelope, " ")));
  return contentWords(spoken(step)).some((word) => called.some((one) => backs(one, word)));
}

/** A step is free prose, but the numbers, tools and flags in it must come from the session. */
function inventedIn(step: string, passages: Passage[]): string | undefined {
  const session = passages.map(({ text }) => text).join("\n");
  const said = new Set(readWords(session).map(({ key }) => key));
  const number = readWords(step.replace(/^\d+[.)] /, "")).find(
    ({ form, key }) => /\d/.test(form) && !said.has(key),
  )?.form;
  const invented =
    number ?? step.match(/\b[a-z]+(?:_[a-z]+)+\b(?![>}])|(?<= )--[a-z-]+/g)?.find((name) => !session.includes(name));
  return invented && `The session does not say "${invented}".`;
}
