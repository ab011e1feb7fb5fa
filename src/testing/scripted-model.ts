import { untilAborted } from "../core/abort.ts";
import type { ClaimOp } from "../core/claim.ts";
import type { Model, ModelRequest } from "../core/contracts.ts";
import { IngatError, throwIfAborted } from "../core/errors.ts";
import { isJsonObject, type Json, type JsonObject, plainText } from "../core/json.ts";
import type { EntityType } from "../core/memory.ts";
import type { FactAttribute } from "../core/proposal.ts";
import { comparable } from "../core/text.ts";
import { countTokens } from "../core/tokens.ts";
import { sharedWords } from "../learn/language/compare.ts";
import { withDatesWritten } from "../learn/language/dates.ts";
import { isPartOf } from "../learn/language/source.ts";
import { languageOf } from "../learn/language/words.ts";
import type { Question } from "../learn/prompts/consolidate.ts";
import type { ShownMessage } from "../learn/prompts/shared.ts";
import { isPlainlySaid, turnsOf, unsaidDetails } from "./scripted-judge.ts";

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
  /** Whether `retires` is a request to forget. Default: whether the event says "forget", in one of a few languages. */
  forget?: boolean;
  /** What still holds of the fact that this one replaces or retires. */
  keeps?: string;
  /** Part of a known fact that this one takes words from. Names, numbers and long words are found without it. */
  uses?: string;
  standing?: boolean;
  cues?: string[];
  happenedOn?: string;
  endsOn?: string;
  /** A null entity is the user. */
  attributes?: FactAttribute[];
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
  /** A null name is the user. Each attribute belongs to the fact of this rule that says most of it, if the rule has any. */
  entities?: (Quoted & { name: string | null; type?: EntityType; aliases?: string[]; attributes?: JsonObject })[];
  /** The second look's answer on this event's claims. Default: yes for what the event plainly states, and else no. */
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

interface Input {
  messages?: ShownMessage[];
  known?: Record<string, string>;
  items?: Question[];
  points?: { n: number }[];
  tasks?: { n: number; name: string; when: string }[];
}

function answer(rules: ScriptedRule[], request: ModelRequest): string {
  const input: Input = JSON.parse(request.messages.at(-1)?.content ?? "{}");
  if (input.items) {
    let said: string[] | undefined;
    const answers = input.items.map((item, index) => {
      said = item.said ?? said;
      return { n: index + 1, ...verdict(rules, { ...item, said }) };
    });
    return JSON.stringify({ answers });
  }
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
  if (request.task === "procedure") return JSON.stringify(procedure(matched, messages));
  if (request.task === "same-task") {
    const { name, when } = procedure(matched, messages);
    return JSON.stringify({ same: input.tasks?.find((task) => has(name, task.name) || has(when, task.when))?.n ?? 0 });
  }
  const asked = isJsonObject(request.schema?.properties) ? Object.keys(request.schema.properties) : [];
  const lists = Object.entries(
    extraction(rules, matched, input.known ?? {}, !request.schema || asked.includes("facts")),
  );
  return JSON.stringify(Object.fromEntries(lists.filter(([key, list]) => asked.includes(key) || list.length > 0)));
}

function cited<Item extends Quoted>({ quote, ...item }: Item, { n, text }: ShownMessage) {
  return { ...item, quotes: [quote ?? text].flat().map((words) => ({ n, text: words })) };
}

function factsOf(rule: ScriptedRule): ScriptedFact[] {
  return (rule.facts ?? []).map((fact) => (typeof fact === "string" ? { text: fact } : fact));
}

const forgetting = /forget|oubli|lupakan|vergiss|olvid|esque[cç]|dimentica|vergeet|zapomnij|забуд|unut|忘|잊/i;

function has(text: string, part: string | undefined): boolean {
  return part !== undefined && comparable(text).includes(comparable(part));
}

/** Whether a shown fact is a rule's, although code may have written a date into it. */
function isFact({ text }: ScriptedFact, shown: string): boolean {
  const undated = (words: string) =>
    comparable(words)
      .replace(/ ?(\b(on|in) )?\d{4}(-\d\d){0,2}/g, "")
      .trim();
  if (text === undefined) return false;
  const dated = withDatesWritten(text, { ms: 0, offset: 0 }, languageOf(text));
  return text.trim() === shown || (dated !== text && undated(dated) === undated(shown));
}

function isLinked(rules: ScriptedRule[], link: "replaces" | "repeats", fact: string, other: string): boolean {
  return rules
    .flatMap(factsOf)
    .some((one) => (has(other, one[link]) && isFact(one, fact)) || (has(fact, one[link]) && isFact(one, other)));
}

/** A rule may list, beside a change, the half of the old fact that still holds. The event does not say it. */
function isRest({ text }: ScriptedFact, rule: ScriptedRule, old: string, said: string): boolean {
  const changed = factsOf(rule).some(({ replaces, retires }) => has(old, replaces) || has(old, retires));
  return changed && text !== undefined && isPartOf(text, old) && sharedWords(text, said) < sharedWords(text, old);
}

function attributesOf({ entities = [] }: ScriptedRule): (FactAttribute & Quoted)[] {
  return entities.flatMap(({ name: entity, type, aliases = [], attributes = {}, quote }) =>
    [...Object.entries(attributes), ...aliases.map((alias) => ["alias", alias] as const)].map(([key, value]) => ({
      entity,
      type,
      key,
      value,
      quote,
    })),
  );
}

function extraction(rules: ScriptedRule[], matched: Match[], known: Record<string, string>, wantsFacts: boolean) {
  const each = (items: (rule: ScriptedRule, said: string) => (Quoted & object)[]) =>
    matched.flatMap(({ rule, message }) => items(rule, message.text).map((item) => cited(item, message)));
  const ids = (test: (text: string) => boolean) =>
    Object.entries(known).flatMap(([id, text]) => (test(text) ? [Number(id)] : []));
  const stated = (rule: ScriptedRule, said: string) =>
    factsOf(rule).filter(
      (fact) => wantsFacts && fact.text !== undefined && ids((old) => isRest(fact, rule, old, said)).length === 0,
    );
  const written = ({ entity, type = "other", key, value }: FactAttribute) => ({
    entity: entity ?? "user",
    type,
    key,
    value,
  });
  const asText = (value: Json): Json =>
    Array.isArray(value) ? value.map(asText) : isJsonObject(value) ? JSON.stringify(value) : (value ?? "");
  return {
    facts: each((rule, said) => {
      const facts = stated(rule, said);
      const owner = ({ entity, value }: FactAttribute) => {
        const overlap = ({ text = "" }: ScriptedFact) =>
          2 * sharedWords(plainText(value), text) + sharedWords(entity ?? "", text);
        return facts.toSorted((a, b) => overlap(b) - overlap(a))[0];
      };
      return facts.map((fact) => {
        const { text = "", topics = [], quote, happenedOn = "", endsOn = "", standing = false, cues = [] } = fact;
        const attributes = [...(fact.attributes ?? []), ...attributesOf(rule).filter((one) => owner(one) === fact)];
        return {
          quote,
          text,
          topics,
          on: happenedOn,
          until: endsOn,
          standing,
          cues,
          changes: ids(
            (old) => isLinked(rules, "replaces", text.trim(), old) || isLinked(rules, "repeats", text.trim(), old),
          ),
          uses: ids((old) => has(old, fact.uses)),
          attributes: attributes.map(written),
        };
      });
    }),
    retractions: each((rule, said) =>
      factsOf(rule).flatMap(({ retires, quote, forget = forgetting.test(said) }) =>
        retires ? [{ text: retires, quote, forget, changes: ids((old) => has(old, retires)) }] : [],
      ),
    ),
    attributes: each((rule, said) =>
      stated(rule, said).length > 0 ? [] : attributesOf(rule).map((one) => ({ ...written(one), quote: one.quote })),
    ),
    profile: each(({ profiles = {}, fields = [] }, said) =>
      [
        ...Object.entries(profiles).flatMap(([profile, values]) =>
          Object.entries(values).map(([field, value]) => ({ profile, field, value, op: undefined, quote: undefined })),
        ),
        ...fields,
      ].map(({ profile, field, op = "add", value = null, quote }) => ({
        field: `${profile}.${field}`,
        op: op === "clear" && forgetting.test(said) ? "forget" : op,
        value: asText(value),
        quote,
      })),
    ),
  };
}

function verdict(rules: ScriptedRule[], question: Question) {
  const { fact = "", retraction } = question;
  const known = question.known?.filter(({ turn }) => !turn) ?? [];
  const conflicts = known.filter(({ text }) =>
    retraction ? has(text, retraction) : isLinked(rules, "replaces", fact, text),
  );
  // Where no fact has the words to forget, the turns that have them are meant.
  const mentions = conflicts.length > 0 ? [] : (question.known ?? []).filter(({ text }) => has(text, retraction));
  const covers = (request: string) =>
    rules.some((rule) =>
      factsOf(rule).some(({ retires }) => has(fact, retires) && (has(request, retires) || matches(rule, request))),
    );
  const same = known.filter(
    (other) =>
      !retraction &&
      !conflicts.includes(other) &&
      (other.similar || (other.forgotten && covers(other.text)) || isLinked(rules, "repeats", fact, other.text)),
  );
  const lines = turnsOf(question).flatMap(({ text }, index) =>
    question.said?.[index]?.startsWith("known") ? [] : text,
  );
  const keep = conflicts.flatMap(({ id, text, newer }) => {
    const [old, said] = newer ? [fact, text] : [text, lines.join("\n")];
    const rests = rules.flatMap((rule) =>
      factsOf(rule).flatMap((one) => {
        if (has(old, one.replaces) || has(old, one.retires))
          return (!retraction && !isFact(one, newer ? text : fact) ? [] : one.keeps) ?? [];
        return matches(rule, said) && isRest(one, rule, old, said) ? (one.text ?? []) : [];
      }),
    );
    return rests.slice(0, 1).map((rest) => ({ id, text: rest }));
  });
  const deciding = rules.filter(
    (rule) => rule.confirms !== undefined && [...lines, lines.join(" ")].some((line) => matches(rule, line)),
  );
  return {
    confirmed:
      deciding.length > 0 ? deciding.some(({ confirms }) => confirms) : Boolean(retraction) || isPlainlySaid(question),
    wrong: deciding.length > 0 ? [] : unsaidDetails(question),
    same: same.map(({ id }) => id),
    conflicts: [...conflicts, ...mentions].map(({ id }) => id),
    keep,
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
