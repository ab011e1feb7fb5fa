import { untilAborted } from "../core/abort.ts";
import type { ClaimOp } from "../core/claim.ts";
import type { Model, ModelRequest } from "../core/contracts.ts";
import { IngatError, throwIfAborted } from "../core/errors.ts";
import type { Json, JsonObject } from "../core/json.ts";
import type { EntityType } from "../core/memory.ts";
import { comparable } from "../core/text.ts";
import { countTokens } from "../core/tokens.ts";
import type { Question } from "../learn/prompts/consolidate.ts";
import type { ShownMessage } from "../learn/prompts/shared.ts";

interface Quoted {
  /** The words cited, from one turn or several. Default: the whole event that the rule matched. */
  quote?: string | string[];
}

interface ScriptedFact extends Quoted {
  text?: string;
  topics?: string[];
  /** Part of a known fact that this one contradicts, whichever of the two arrives first. */
  replaces?: string;
  /** Part of a known fact that this one says again in other words. */
  repeats?: string;
  /** Part of a known fact to retire. Leave `text` out to store nothing in its place. */
  retires?: string;
}

/** What the model answers for each new event that matches `when`. */
export interface ScriptedRule {
  /** Part of the event's text, or a pattern. */
  when: string | RegExp;
  facts?: (string | ScriptedFact)[];
  /** Values by schema id and field. Lists and objects are added to; other values replace. */
  profiles?: Record<string, Record<string, Json>>;
  /** Changes to profiles with their own operation or quote. */
  fields?: (Quoted & { profile: string; field: string; op?: ClaimOp; value?: Json })[];
  /** A null name is the user. */
  entities?: (Quoted & { name: string | null; type?: EntityType; aliases?: string[]; attributes?: JsonObject })[];
  /** Whether the model, asked again, stands by a value that is inferred or in doubt. Default false. */
  confirms?: boolean;
  /** Points for the session's summary. When no rule gives any, the first five turns are the points. */
  summary?: (string | (Quoted & { text: string }))[];
  /** When no rule gives one, each tool call is a step. */
  procedure?: { name: string; when: string; steps: string[] };
  /** The raw reply, in place of all the above. */
  reply?: string;
  /** Fails the call. A string becomes a `model_unavailable` error. */
  error?: Error | string;
}

/** Returns the raw reply, or rules to answer by. It may wait, throw or never return. */
export type Script = (request: ModelRequest) => string | ScriptedRule[] | Promise<string | ScriptedRule[]>;

export interface ScriptedModel extends Model {
  /** Every request so far, oldest first. */
  readonly calls: ModelRequest[];
}

/**
 * A model for tests that answers by rule. Its replies pass through the real parser and the real
 * checks, so a fact that its event does not support is rejected, as any model's would be.
 *
 * ```ts
 * const model = scriptedModel([
 *   { when: "live in Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } },
 *   { when: "moved to Nice", facts: [{ text: "I moved to Nice", replaces: "Lyon" }] },
 * ]);
 * const slow = scriptedModel(async () => {
 *   await new Promise((resolve) => setTimeout(resolve, 100));
 *   return [{ when: "kayak", facts: ["I own a kayak"] }];
 * });
 * ```
 */
export function scriptedModel(
  script: ScriptedRule[] | Script = [],
  { id = "scripted", contextTokens = 32_000 }: { id?: string; contextTokens?: number } = {},
): ScriptedModel {
  const calls: ModelRequest[] = [];
  return {
    id,
    contextTokens,
    small: false,
    calls,
    async generate(request) {
      calls.push(request);
      throwIfAborted(request.signal);
      const inputTokens = countTokens(request.messages.map(({ content }) => content).join("\n"));
      if (inputTokens > contextTokens) throw new IngatError("too_large", `The prompt exceeds ${contextTokens} tokens.`);
      const scripted =
        typeof script === "function" ? await untilAborted(Promise.resolve(script(request)), request.signal) : script;
      const text = typeof scripted === "string" ? scripted : answer(scripted, request);
      return { text, usage: { inputTokens, outputTokens: countTokens(text) } };
    },
  };
}

interface Match {
  rule: ScriptedRule;
  message: ShownMessage;
}

function matches({ when }: ScriptedRule, text: string): boolean {
  return typeof when === "string" ? text.includes(when) : text.search(when) >= 0;
}

function answer(rules: ScriptedRule[], request: ModelRequest): string {
  const input: { messages?: ShownMessage[]; items?: Question[]; points?: { n: number }[] } = JSON.parse(
    request.messages.at(-1)?.content ?? "{}",
  );
  if (input.items)
    return JSON.stringify({ answers: input.items.map((item, index) => ({ n: index + 1, ...verdict(rules, item) })) });
  if (input.points) return JSON.stringify({ keep: input.points.slice(-5).map(({ n }) => n) });
  const messages = (input.messages ?? []).filter(({ old }) => !old);
  const matched = messages.flatMap((message) =>
    rules.filter((rule) => matches(rule, message.text)).map((rule) => ({ rule, message })),
  );
  for (const { rule } of matched) {
    if (rule.error) throw typeof rule.error === "string" ? new IngatError("model_unavailable", rule.error) : rule.error;
    if (rule.reply !== undefined) return rule.reply;
  }
  if (request.task === "summarize") return JSON.stringify(summary(matched, messages));
  return JSON.stringify(request.task === "procedure" ? procedure(matched, messages) : extraction(matched));
}

function cited<Item extends Quoted>({ quote, ...item }: Item, { n, text }: ShownMessage) {
  return { ...item, quotes: [quote ?? text].flat().map((words) => ({ n, text: words })) };
}

function factsOf(rule: ScriptedRule): ScriptedFact[] {
  return (rule.facts ?? []).map((fact) => (typeof fact === "string" ? { text: fact } : fact));
}

function extraction(matched: Match[]) {
  const each = (items: (rule: ScriptedRule) => (Quoted & object)[]) =>
    matched.flatMap(({ rule, message }) => items(rule).map((item) => cited(item, message)));
  return {
    facts: each((rule) =>
      factsOf(rule).flatMap(({ text, topics, quote }) => (text === undefined ? [] : [{ text, topics, quote }])),
    ),
    retractions: each((rule) =>
      factsOf(rule).flatMap(({ retires, quote }) => (retires ? [{ text: retires, quote }] : [])),
    ),
    entities: each(({ entities = [] }) =>
      entities.map(({ attributes = {}, ...entity }) => ({
        ...entity,
        attributes: Object.entries(attributes).map(([key, value]) => ({ key, value })),
      })),
    ),
    profile: each(({ profiles = {}, fields = [] }) => [
      ...Object.entries(profiles).flatMap(([profile, values]) =>
        Object.entries(values).map(([field, value]) => ({ field: `${profile}.${field}`, value, quote: undefined })),
      ),
      ...fields.map(({ profile, field, ...change }) => ({ field: `${profile}.${field}`, ...change })),
    ]),
  };
}

function verdict(rules: ScriptedRule[], { fact = "", retraction, said = [], known = [] }: Question) {
  const has = (text: string, part: string | undefined) =>
    part !== undefined && comparable(text).includes(comparable(part));
  const facts = rules.flatMap(factsOf);
  const linked = (link: "replaces" | "repeats", other: string) =>
    facts.some(
      ({ text = "", [link]: part }) =>
        (text.trim() === fact && has(other, part)) || (text.trim() === other && has(fact, part)),
    );
  const conflicts = known.filter(({ text }) => (retraction ? has(text, retraction) : linked("replaces", text)));
  const same = known.filter(
    (other) => !retraction && !conflicts.includes(other) && (other.similar || linked("repeats", other.text)),
  );
  const lines = said.map((line) => line.slice(line.indexOf(": ") + 2));
  return {
    confirmed: rules.some((rule) => rule.confirms && [...lines, lines.join(" ")].some((line) => matches(rule, line))),
    same: same.map(({ id }) => id),
    conflicts: conflicts.map(({ id }) => id),
  };
}

function summary(matched: Match[], messages: ShownMessage[]) {
  const points = matched.flatMap(({ rule, message }) =>
    (rule.summary ?? []).map((point) =>
      cited(typeof point === "string" ? { text: point, quote: undefined } : point, message),
    ),
  );
  if (matched.some(({ rule }) => rule.summary)) return { points };
  const opening = (text: string) => (text.length > 200 ? text.slice(0, 200).replace(/\s\S*$/, "") : text);
  return {
    points: messages.slice(0, 5).map((message) => cited({ text: opening(message.text), quote: undefined }, message)),
  };
}

function procedure(matched: Match[], messages: ShownMessage[]) {
  const calls = messages.filter(({ role }) => role === "call");
  const task = messages[0]?.text ?? "";
  const { steps, ...title } = matched.find(({ rule }) => rule.procedure)?.rule.procedure ?? {
    name: task,
    when: task,
    steps: calls.map(({ text }) => text),
  };
  return { ...title, steps: steps.map((text, index) => ({ call: calls[index]?.n ?? 0, text })) };
}
