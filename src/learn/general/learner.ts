import { z } from "zod";
import type { Rejection } from "../../core/memory.ts";
import { type Asker, ask, spareTokens } from "../ask.ts";
import { isoDate, isPlausible } from "../ground/dates.ts";
import { refused } from "../ground/findings.ts";
import { citationsShape } from "../ground/quotes.ts";
import { spoken } from "../ground/values.ts";
import { dayOf, namesYear, withDatesWritten, withWeekday } from "../language/dates.ts";
import { backs, contentWords, languageOf, readWords } from "../language/words.ts";
import type { Learner, Outline, Point } from "../learner.ts";
import { isCall, type Passage, windowsOf } from "../passages.ts";
import { choosePrompt, procedurePrompt, summarizePrompt } from "../prompts/sessions.ts";
import { badReply, listIn, readReply } from "../reply.ts";
import { Checks } from "./checks.ts";
import { extract } from "./extract.ts";
import { judge, unconfirmed } from "./judge.ts";

export const generalLearner: Learner = {
  versions: { summary: "summarize/2", procedure: "procedure/1" },
  window: Infinity,
  comparesTasks: true,
  extract,
  judge,
  findPoints,
  choosePoints,
  outline: describeCalls,
};

const pointShape = z.object({ quotes: citationsShape, text: z.string().trim().max(2000) });

/** Keeps the points that their quotes support. All but those copied as said get a second look. */
async function findPoints(asker: Asker, window: Passage[]) {
  const reply = readReply(await ask(asker, summarizePrompt(window)), ["points"]);
  const proposed = z.array(pointShape).safeParse(listIn(reply, "points")).data;
  if (!proposed) throw badReply("has a point without its text or its quotes");
  const rejected: Rejection[] = [];
  const passed = proposed.flatMap(({ text: written, quotes }) => {
    const refuse = (reason: string) => {
      rejected.push(...refused("summary", written, reason, quotes[0]?.text).rejected);
      return [];
    };
    const checks = Checks.find(quotes, window, true);
    if (!(checks instanceof Checks)) return refuse(checks.reason);
    const text = withDatesWritten(written, checks.time, languageOf(written));
    const dates = text.match(isoDate)?.filter((date) => isPlausible(date, checks));
    const fault = checks.fault(text, { as: "statement", dates });
    if (fault && !fault.doubt) return refuse(fault.reason);
    const copied = checks.text.includes(written) && !fault;
    const today = namesYear(text) ? withWeekday(dayOf(checks.time)) : undefined;
    const question = copied ? undefined : { point: text, today, said: checks.lines };
    return [{ text, excerpts: checks.excerpts, question, refuse: () => refuse(fault?.reason ?? unconfirmed) }];
  });
  const questions = passed.flatMap(({ question }) => question ?? []);
  const answers = await judge(asker, questions);
  const points = passed.flatMap(({ text, excerpts, question, refuse }): Point[] =>
    !question || answers[questions.indexOf(question)]?.confirmed ? [{ text, excerpts }] : refuse(),
  );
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
