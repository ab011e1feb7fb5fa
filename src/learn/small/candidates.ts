import type { Json } from "../../core/json.ts";
import { countTokens } from "../../core/tokens.ts";
import { locate } from "../ground/quotes.ts";
import { optionsOf, spoken } from "../ground/values.ts";
import { lexicons } from "../language/lexicon.ts";
import { backs, contentWords, plain, readWords, type Span, type Word } from "../language/words.ts";
import { type Kind, type LeafField, selfDescription, speaksOfSelf } from "./fields.ts";
import type { Line } from "./lines.ts";

/** Words of a line that could fill a field. */
export interface Candidate extends Span {
  leaf: LeafField;
  line: Line;
  value: Json;
  /** Whether the line, or the question that it answers, also names the field. */
  cued: boolean;
  /** Found only in the line's translation, so it has no span. */
  translated?: boolean;
}

type Found = Omit<Candidate, "line">;
const generic = /^(number|num|count|date|time|day|type|new|primary|main|current|total)$/;
const introduction =
  /\b(name( is| s)?|i m|i am|im|call me|this is|it s|appelle|je suis|moi c est|nom( est)?|nama( saya| aku|ku)?|saya|aku|panggil( saja)?)$/;
const grade =
  /\b(begin|novice|new|junior|senior|intermediate|advanced|expert|experienced|basic|fluent|native|high|low|medium|year|[abc][12]|debut|avance|confirme|ans|pemula|menengah|mahir|tahun|\d)/;
const seeking = /\b(look\w* for|seek\w*|want|need|find|apply\w* for|hir\w+|teach\w*|offer\w*)( an?| some| the)?$/;

/** Units that stand for what a field counts, beside the words of its own name. */
const units: [field: RegExp, unit: RegExp][] = [
  [
    /seat|passenger|travell?er|rider|guest|people|party|ticket/,
    /^(people|persons?|tickets?|seats?|passengers?|adults?|guests?|personnes?|orang|tiket)$/,
  ],
  [/\bage\b/, /^(years? old|ans|tahun)$/],
  [/amount|budget|salary|rent/, /^([$€£]|dollars?|bucks|euros?|rupiah)$/],
  [/\bbeds?\b/, /^bed(room)?s?$/],
  [/\bbaths?\b/, /^bath(room)?s?$/],
  [/\b(days|length)\b/, /^(days?|nights?)$/],
];

/** Whether a text has a word that is particular to the field's name. */
function names(text: string, { key }: LeafField): boolean {
  const said = readWords(text);
  const stem = (word: Word) => word.key.slice(0, 5);
  return contentWords(spoken(key)).some(
    (word) => !generic.test(word.form) && said.some((other) => stem(other) === stem(word)),
  );
}

export function isAim({ key }: LeafField): boolean {
  return /goal|aim|purpose|objecti|tujuan/i.test(key);
}

/** What code can find with no model: options, numbers and flags, which are matched in English. */
export function literalCandidates(line: Line, leaves: LeafField[]): Candidate[] {
  const finders: Partial<Record<Kind, typeof optionsIn>> = { option: optionsIn, flag: flagIn, number: numbersIn };
  return leaves.flatMap((leaf) => finders[leaf.kind]?.(line, leaf) ?? []).map((found) => ({ ...found, line }));
}

function optionsIn({ text, words, question }: Line, leaf: LeafField): Found[] {
  return optionsOf(leaf.schema).flatMap((value) => {
    const name = spoken(String(value));
    if (contentWords(name).length === 0 || /^(none|other|unknown|any)$/.test(name)) return [];
    const span = [name, `${name}s`, `${name}es`, name.replace(/y$/, "ies")]
      .map((form) => locate(form, text))
      .find(Boolean);
    const first = words.find(({ start }) => start === span?.start);
    if (!span || !first || first.negated || first.unreal || first.about === "other") return [];
    // A status is what someone is, not what they are after.
    if (/status/i.test(leaf.key) && seeking.test(plain(text.slice(0, span.start)))) return [];
    return [{ ...span, leaf, value, cued: names(`${question} ${text}`, leaf) }];
  });
}

function flagIn({ text, words }: Line, leaf: LeafField): Found[] {
  const wanted = contentWords(spoken(leaf.key)).filter(({ form }) => !/^(allowed|options?|enabled|likes?)$/.test(form));
  const said = wanted.map((word) => words.find((other) => backs(other, word)));
  const [first] = said;
  if (
    !first ||
    said.includes(undefined) ||
    first.unreal ||
    first.about === "other" ||
    /^(is|are|does|do|will|has)\b|\b(if|whether)\b/i.test(text)
  )
    return [];
  const value = !first.negated && !/^[ -]free\b/.test(text.slice(first.end));
  const option = optionsOf(leaf.schema).find((choice) =>
    (value ? /^(true|yes)$/i : /^(false|no)$/i).test(String(choice)),
  );
  return [{ start: first.start, end: first.end, leaf, value: option ?? value, cued: true }];
}

function numbersIn({ text, words, question }: Line, leaf: LeafField): Found[] {
  const taken = [...phrasesIn(text, "date"), ...phrasesIn(text, "time")];
  const numbers = words.filter(
    ({ key, start }) => /^\d+(\.\d+)?$/.test(key) && !taken.some((span) => span.start <= start && start < span.end),
  );
  const measures = (unit: string) =>
    units.some(([field, pattern]) => field.test(spoken(leaf.key)) && pattern.test(unit));
  return numbers.flatMap((number) => {
    const [next, after] = words.slice(words.indexOf(number) + 1);
    const sign = text.charAt(number.start - 1);
    const unit = next && /^[ -]?$/.test(text.slice(number.end, next.start)) && next.content ? next.form : undefined;
    const counted = unit !== undefined && (names(unit, leaf) || measures(unit) || measures(`${unit} ${after?.form}`));
    const before = text.slice(Math.max(0, number.start - 24), number.start);
    const asked =
      numbers.length === 1 && (names(question, leaf) || readWords(question).some(({ form }) => measures(form)));
    const bare =
      unit === undefined && number.form !== "one" && (asked || (names(before, leaf) && /(\bis|\bof|:) $/.test(before)));
    const party = unit === undefined && measures("people") && /\bfor $/.test(before);
    if (number.negated || !(counted || bare || party || measures(sign))) return [];
    const free = leaf.schema.type === "string" && optionsOf(leaf.schema).length === 0;
    const start = free && measures(sign) ? number.start - 1 : number.start;
    const end = free && next && counted && /amount|budget/.test(leaf.key) ? next.end : number.end;
    return [{ start, end, leaf, value: free ? text.slice(start, end) : number.key, cued: true }];
  });
}

/** Each day or time goes to the field that its words name, or else to the first that could take it. */
export function calendarCandidates(line: Line, leaves: LeafField[]): Candidate[] {
  const { text, question } = line;
  return (["date", "time"] as const).flatMap((kind) => {
    const open = leaves.filter((leaf) => leaf.kind === kind);
    const spans = phrasesIn(text, kind);
    return spans.flatMap((span, index) => {
      const before = text.slice(spans[index - 1]?.end ?? 0, span.start);
      const cues = (leaf: LeafField, words: string) =>
        /birth|lahir|naissance/i.test(leaf.key)
          ? /\b(born|birth\w*|nee?|anniversaire|lahir|ulang tahun)\b/.test(plain(words))
          : names(words, leaf);
      const ends = index > 0 || /\b(until|till|through|back|jusqu au|sampai)( on| the)?$/.test(plain(before));
      const general = open.filter(({ key }) => !/birth|lahir|naissance/i.test(key));
      const named =
        open.find((leaf) => cues(leaf, before)) ??
        (index === 0 ? open.find((leaf) => cues(leaf, question)) : undefined);
      const leaf = named ?? general[ends ? 1 : 0];
      return leaf ? [{ ...span, line, leaf, value: text.slice(span.start, span.end), cued: named !== undefined }] : [];
    });
  });
}

/** A small model overlooks a term that it does not know, so each name or acronym that no field has taken may join a list. */
export function termCandidates(line: Line, leaves: LeafField[], taken: Candidate[]): Candidate[] {
  const terms = [...line.text.matchAll(/(?<=[\p{L},] )\p{Lu}[\p{L}\d+#]+(?:[ .]\p{Lu}[\p{L}\d+#]+)*/gu)];
  return terms.flatMap(({ 0: term, index }) => {
    const covered = taken.some(
      (other) => other.line === line && !isAim(other.leaf) && other.start < index + term.length && index < other.end,
    );
    // A word that is one token is an everyday one, which counts only where the user describes themselves.
    const likely = countTokens(` ${term}`) > 1 || selfDescription(line.text)?.includes(term);
    const lists = likely && !covered ? leaves.filter(({ list, kind }) => list && kind === "text") : [];
    // Nothing but the model's yes ties it to a field, so it is always asked.
    return lists
      .flatMap((leaf) => guessedCandidate(term, line, leaf) ?? [])
      .map((found) => ({ ...found, cued: false }));
  });
}

/** Where a line says what the model guessed. The value is then the line's own words. */
export function guessedCandidate(guess: string, line: Line, leaf: LeafField): Candidate | undefined {
  const { text, words, question, language } = line;
  // A yes to a suggestion does not make it one of the user's things, nor their name.
  if (line.offered && (leaf.list || leaf.kind === "name")) return undefined;
  const wanted = contentWords(guess, language);
  const said = wanted.map((word) => words.find((other) => backs(other, { ...word, exact: false })));
  const around = said.length > 1 && said.every((word) => word !== undefined) ? said : [];
  const loose = {
    start: Math.min(...around.map(({ start }) => start)),
    end: Math.max(...around.map(({ end }) => end)),
  };
  const span =
    locate(guess, text) ?? (around.length && loose.end - loose.start <= guess.length + 12 ? loose : undefined);
  const inside = words.filter(({ start, end }) => span && start >= span.start && end <= span.end);
  const [first, last] = [inside[0], inside.at(-1)];
  if (!first || !last || inside.every(({ content, form }) => !content || language.chatter.has(form))) return undefined;
  const value = text.slice(first.start, last.end);
  const before = plain(text.slice(0, first.start));
  if (plain(value) === plain(spoken(leaf.key))) return undefined;
  if (/(level|seniority|proficiency|niveau|tingkat)$/i.test(leaf.key) && !grade.test(plain(value))) return undefined;
  if (leaf.kind === "text" && !speaksOfSelf(line, leaf)) return undefined;
  if (isAim(leaf) && inside.length < 2) return undefined;
  if (leaf.kind === "name") {
    const stated = /\b(name|appelle|nom|nama\w*|call me)\b/.test(`${plain(question)} ${before}`);
    const introduced = introduction.test(before) || /^ here\b/.test(text.slice(last.end)) || (stated && !before);
    if (!introduced || inside.length > 4 || !(stated || /^\p{Lu}/u.test(value)) || !first.content) return undefined;
  }
  return {
    start: first.start,
    end: last.end,
    line,
    leaf,
    value,
    cued: leaf.kind === "name" || names(`${question} ${text}`, leaf),
  };
}

function calendarNames(count: number, format: Intl.DateTimeFormatOptions, dateOf: (index: number) => number): string {
  const all = Object.keys(lexicons).flatMap((locale) =>
    Array.from({ length: count }, (_, index) =>
      new Date(dateOf(index)).toLocaleString(locale, { ...format, timeZone: "UTC" }),
    ),
  );
  return `(?:${all.join("|")})`;
}

const anyOf = (...patterns: string[]) =>
  new RegExp(String.raw`(?<![\p{L}\d$])(?:${patterns.join("|")})(?![\p{L}\d])`, "giu");

const month = calendarNames(12, { month: "long" }, (index) => Date.UTC(2000, index));
const weekday = calendarNames(7, { weekday: "long" }, (index) => Date.UTC(2000, 0, index + 1));
const day = String.raw`\d\d?(?:st|nd|rd|th|er)?`;
const year = String.raw`(?:,? \d{4})?`;
const hour = String.raw`(?:\d\d?(?:[:.]\d\d)?|${lexicons.en.numbers.slice(1, 13).join("|")})`;
const partOfDay = "(?:morning|afternoon|evening|night)";

const patterns = {
  date: anyOf(
    `${day} (?:of )?${month}${year}`,
    `${month} (?:the )?${day}${year}`,
    `${day} of (?:this|next) month`,
    String.raw`the \d\d?(?:st|nd|rd|th)(?! of| ${month}| floor| street| avenue)`,
    `(?:next|this|last) ${weekday}`,
    `${weekday}(?: (?:next|this) week| prochain| (?:minggu )?(?:depan|ini))?(?! (?:lalu|depan))`,
    String.raw`\d{4}-\d\d-\d\d|\d\d?/\d\d?/\d{4}`,
    "day after tomorrow|later today|today|tomorrow|yesterday|après-demain|demain|aujourd['’]hui|besok lusa|besok|lusa|hari ini",
  ),
  time: anyOf(
    `(?:(?:quarter|half) (?:past|to) )?${hour}(?: o.clock)?(?: ?[ap]m| in the ${partOfDay})`,
    `(?:quarter|half) (?:past|to) ${hour}`,
    String.raw`${partOfDay} \d\d?(?::\d\d)?`,
    String.raw`\d\d?:\d\d|\d\d? ?h(?: ?\d\d)?|${hour} o.clock`,
    `(?<=(?:jam|pukul) )${hour}(?: (?:pagi|siang|sore|malam))?`,
  ),
};

/** Where a text names a day, or a time of day. chrono resolves these, but runs the two together. */
function phrasesIn(text: string, kind: keyof typeof patterns): Span[] {
  return [...text.matchAll(patterns[kind])].map(({ index, 0: phrase }) => ({
    start: index,
    end: index + phrase.length,
  }));
}
