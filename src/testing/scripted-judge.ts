import { type Json, mapStrings, plainText } from "../core/json.ts";
import { foldAccents } from "../core/text.ts";
import { isoDate } from "../learn/ground/dates.ts";
import type { ShownValue } from "../learn/ground/findings.ts";
import { whole } from "../learn/ground/quotes.ts";
import { sift } from "../learn/ground/values.ts";
import { retraction } from "../learn/language/lexicon.ts";
import {
  contentWords,
  hasLexicon,
  isNegated,
  isSmallTalk,
  languageOf,
  plain,
  sentences,
} from "../learn/language/words.ts";
import type { Passage } from "../learn/passages.ts";
import type { Question } from "../learn/prompts/consolidate.ts";
import { refusal, WordForWord } from "../learn/small/word-for-word.ts";

/** The lines of a question as turns. A known fact counts as something that the user said. */
export function turnsOf({ said = [], today }: Question): Passage[] {
  const time = { ms: Date.parse(today?.slice(4) ?? "2000-01-01"), offset: 0 };
  return said.map((line, key) => {
    const [, who, speaker, text = ""] = /^(\w+)(?: \((.*?)\))?: ([\s\S]*)$/.exec(line) ?? [];
    const role = who === "assistant" ? who : "user";
    return { event: { key, type: "message", role, speaker, text, time }, start: 0, text, fresh: true };
  });
}

/** "500mg" says "500 mg". */
const spaced = (text: string) => text.replace(/(?<=\d)(?=(mg|kg|km|ml|cm|[ap]m)\b)/g, " ");

const asksWhether =
  /^(do|does|did|am|is|are|was|were|have|has|could|should|would) (i|we|my|our|(?!you|there|it)\w+ \w+)\b/;

/** A stand-in for the second look: whether the words alone show that the evidence makes the claim. */
export function isPlainlySaid(question: Question): boolean {
  const turns = turnsOf({ ...question, said: question.said?.map(spaced) });
  const own = turns.filter(({ event }) => event.role === "user" || question.point);
  const said = own.map(({ text }) => text).join("\n");
  const lines = sentences(said).map(({ start, end }) => said.slice(start, end));
  const statement = question.fact ?? question.point;
  const claimed = spaced(statement ?? plainText(question.claim?.value ?? "")).replace(isoDate, "");
  const wanted = contentWords(claimed);
  const held = (line: string) => wanted.filter(({ form }) => plain(line).includes(form)).length;
  const best = lines.filter((line) => held(line) === Math.max(...lines.map(held)));
  const readable = hasLexicon(turns.map(({ text }) => text).join("\n"));

  const asks = (line: string) =>
    /[?？؟]$/.test(line) && (readable ? asksWhether.test(plain(line)) : Boolean(statement));
  if (question.fact && (/[?？؟]$/.test(claimed) || (isSmallTalk(claimed) && !/^(never|always)\b/i.test(claimed))))
    return false;
  if (!question.point && best.every(asks)) return false;
  if (statement && best.every((line) => isReversed(claimed, line))) return false;
  if (!readable && statement) return best.some((line) => isNegated(line) === isNegated(claimed));

  // Any reply to an offer that is not a refusal takes it up.
  const last = turns.at(-1);
  const taken =
    turns.some(({ event }) => event.role === "assistant") &&
    last?.event.role === "user" &&
    !refusal.test(foldAccents(last.text));
  const checks = [false, ...(taken || question.point ? [true] : [])].map(
    (anySpeaker) => new WordForWord(turns.map(whole), turns, anySpeaker),
  );
  if (!statement) return checks.some((check) => question.claim && statesValue(question.claim, check, readable));
  const { reporting } = languageOf(claimed);
  const bare = claimed.replace(/\p{L}+/gu, (word) =>
    reporting.has(foldAccents(word)) || word === "option" ? "" : word,
  );
  return isSmallTalk(bare) || checks.some((check) => !check.fault(bare, { as: "statement" }));
}

/** The keys of a fact's attributes whose values are denied, unsaid, or someone else's. */
export function unsaidDetails({ fact = "", details = {}, said = [], today }: Question): string[] {
  return Object.entries(details).flatMap(([key, line]) => {
    const [, entity, field = "", value] = /^(.*), (\w+): (.*)$/.exec(String(line)) ?? [];
    if (value === undefined || !hasLexicon(fact)) return [];
    const claim = { of: entity === "user" ? undefined : entity, field, value };
    return isPlainlySaid({ claim, today, said: [`known: ${fact}`, ...said] }) ? [] : [key];
  });
}

/** "Ana owes Budi" for "Budi owes Ana". */
function isReversed(claim: string, line: string): boolean {
  const [first, second, ...rest] = contentWords(claim).filter(({ start }) => /^\p{Lu}/u.test(claim.slice(start)));
  if (!first || !second || rest.length > 0) return false;
  const between = plain(claim.slice(first.end, second.start));
  return between !== "and" && plain(line).includes(`${second.form} ${between} ${first.form}`);
}

function statesValue({ of, field, op, value }: ShownValue, check: WordForWord, readable: boolean): boolean {
  const withdraws = isNegated(check.text) || retraction.test(plain(check.text));
  if (op === "clear" || op === "remove") return withdraws;
  // Code has found a near spelling of a name, and there is no more that words alone can tell.
  if (!readable && typeof value === "string" && /^(\p{Lu}|\P{Script=Latin})/u.test(value))
    return !isNegated(check.text);
  const [name = "", ...description] = field.split(". ");
  const place = { name, schema: { description: description.join(". ") }, held: undefined };
  const spoken = (part: Json) => mapStrings(part, (text) => spaced(text.replaceAll("_", " ")));
  const sifted = sift(spoken(value ?? null), { ...place, as: of ? "value" : "own" }, check);
  return !sifted.doubt && sifted.refused.length === 0;
}
