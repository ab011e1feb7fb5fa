import { z } from "zod";
import type { Rejection } from "../core/memory.ts";
import type { Learned, Quote, SourceEvent } from "../core/proposal.ts";
import { type Asker, ask, roomFor, shrinking, windowTooSmall } from "./ask.ts";
import { refused } from "./ground/findings.ts";
import { spoken } from "./ground/values.ts";
import { backs, contentWords, readWords } from "./language/words.ts";
import { type Passage, passagesOf, windowsOf } from "./passages.ts";
import { procedurePrompt, procedureVersion } from "./prompts/procedure.ts";
import { smallVersion } from "./prompts/small.ts";
import { badReply, readReply } from "./reply.ts";
import { isCall, listCalls, type Outline } from "./small/steps.ts";

export interface ProcedureInput extends Asker {
  events: SourceEvent[];
}

const replyShape = z.object({
  name: z.string().trim().nullish(),
  when: z.string().trim().nullish(),
  steps: z.array(z.object({ call: z.coerce.number().catch(0), text: z.string().trim() })).default([]),
});

/** The keys under which tool calls are commonly recorded, which say nothing of the tool. */
const envelope = /"(name|tool|toolName|toolCallId|id|type|function|args|arguments|input)":/g;

/** How a session's tool calls solved its task. Every step rests on a call that was made. */
export function learnProcedure(input: ProcedureInput): Promise<Learned> {
  return shrinking(input.model, async (model) => {
    const room = roomFor(model, procedurePrompt([]));
    if (room < 50) throw windowTooSmall(model);
    const passages = input.events.filter(({ role }) => role !== "system").flatMap((event) => outline(event, room));
    const { title, steps, rejected } = model.small
      ? { ...listCalls(passages), rejected: [] }
      : await describeCalls({ model, signal: input.signal }, passages, room);

    if (!title || steps.length === 0) return { proposals: [], rejected };
    const quotes = [...new Set(steps.map(({ call }) => call.event))].map((event): Quote => {
      const [own] = passagesOf([event]);
      return { event: event.key, start: own?.start ?? 0, end: own ? own.start + own.text.length : 0 };
    });
    const fragment = { ...title, steps: steps.map(({ text }) => text) };
    const inputs = { events: [...new Set(passages.map(({ event }) => event.key))] };
    const prompt = model.small ? smallVersion : procedureVersion;
    return { proposals: [{ target: { kind: "procedure" }, op: "set", fragment, quotes, inputs, prompt }], rejected };
  });
}

async function describeCalls(asker: Asker, passages: Passage[], room: number) {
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

/** An event with its payload, cut short: the method shows in a call's beginning, not in a result's bulk. */
function outline(event: SourceEvent, room: number): Passage[] {
  const payload = event.payload === undefined ? "" : JSON.stringify(event.payload);
  const parts = [event.text, payload].flatMap((text) => passagesOf([{ ...event, text }]));
  const text = parts
    .map((part) => part.text)
    .join(" ")
    .slice(0, Math.min(room, event.role === "tool" ? 300 : 1000))
    .toWellFormed();
  return text ? [{ event, start: 0, text, fresh: true }] : [];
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
