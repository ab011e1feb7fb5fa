import type { Json } from "../../core/json.ts";
import { locate } from "../ground/evidence.ts";
import { optionsOf, spoken } from "../ground/values.ts";
import { backs, contentWords, plain, readWords, type Span, type Word } from "../language/words.ts";
import type { Blank, Kind } from "./blanks.ts";
import type { Line } from "./lines.ts";
import { speaksOfSelf } from "./persona.ts";
import { phrasesIn } from "./phrases.ts";

/** Words of a line that could fill a blank. */
export interface Lead extends Span {
  blank: Blank;
  line: Line;
  value: Json;
  /** Whether the line, or the question that it answers, also names the field. */
  cued: boolean;
  /** Found only in the line's translation, so it has no span. */
  translated?: boolean;
}

type Found = Omit<Lead, "line">;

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
function names(text: string, { key }: Blank): boolean {
  const said = readWords(text);
  const stem = (word: Word) => word.key.slice(0, 5);
  return contentWords(spoken(key)).some(
    (word) => !generic.test(word.form) && said.some((other) => stem(other) === stem(word)),
  );
}

export function isAim({ key }: Blank): boolean {
  return /goal|aim|purpose|objecti|tujuan/i.test(key);
}

/** What code can find with no model: options, numbers and flags, which are matched in English. */
export function literalLeads(line: Line, blanks: Blank[]): Lead[] {
  const finders: Partial<Record<Kind, typeof optionsIn>> = { option: optionsIn, flag: flagIn, number: numbersIn };
  return blanks.flatMap((blank) => finders[blank.kind]?.(line, blank) ?? []).map((found) => ({ ...found, line }));
}

function optionsIn({ text, words, question }: Line, blank: Blank): Found[] {
  return optionsOf(blank.schema).flatMap((value) => {
    const name = spoken(String(value));
    const span =
      contentWords(name).length > 0 && !/^(none|other|unknown|any)$/.test(name) ? locate(name, text) : undefined;
    const first = words.find(({ start }) => start === span?.start);
    if (!span || !first || first.negated || first.unreal || first.about === "other") return [];
    // A status is what someone is, not what they are after.
    if (/status/i.test(blank.key) && seeking.test(plain(text.slice(0, span.start)))) return [];
    return [{ ...span, blank, value, cued: names(`${question} ${text}`, blank) }];
  });
}

function flagIn({ text, words }: Line, blank: Blank): Found[] {
  const wanted = contentWords(spoken(blank.key)).filter(
    ({ form }) => !/^(allowed|options?|enabled|likes?)$/.test(form),
  );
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
  const option = optionsOf(blank.schema).find((choice) =>
    (value ? /^(true|yes)$/i : /^(false|no)$/i).test(String(choice)),
  );
  return [{ start: first.start, end: first.end, blank, value: option ?? value, cued: true }];
}

function numbersIn({ text, words, question }: Line, blank: Blank): Found[] {
  const taken = [...phrasesIn(text, "date"), ...phrasesIn(text, "time")];
  const numbers = words.filter(
    ({ key, start }) => /^\d+(\.\d+)?$/.test(key) && !taken.some((span) => span.start <= start && start < span.end),
  );
  const measures = (unit: string) =>
    units.some(([field, pattern]) => field.test(spoken(blank.key)) && pattern.test(unit));
  return numbers.flatMap((number) => {
    const [next, after] = words.slice(words.indexOf(number) + 1);
    const sign = text.charAt(number.start - 1);
    const unit = next && /^[ -]?$/.test(text.slice(number.end, next.start)) && next.content ? next.form : undefined;
    const counted = unit !== undefined && (names(unit, blank) || measures(unit) || measures(`${unit} ${after?.form}`));
    const lead = text.slice(Math.max(0, number.start - 24), number.start);
    const asked =
      numbers.length === 1 && (names(question, blank) || readWords(question).some(({ form }) => measures(form)));
    const bare =
      unit === undefined && number.form !== "one" && (asked || (names(lead, blank) && /(\bis|\bof|:) $/.test(lead)));
    const party = unit === undefined && measures("people") && /\bfor $/.test(lead);
    if (number.negated || !(counted || bare || party || measures(sign))) return [];
    const free = blank.schema.type === "string" && optionsOf(blank.schema).length === 0;
    const start = free && measures(sign) ? number.start - 1 : number.start;
    const end = free && next && counted && /amount|budget/.test(blank.key) ? next.end : number.end;
    return [{ start, end, blank, value: free ? text.slice(start, end) : number.key, cued: true }];
  });
}

/** Each day or time goes to the field that its words name, or else to the first that could take it. */
export function calendarLeads(line: Line, blanks: Blank[]): Lead[] {
  const { text, question } = line;
  return (["date", "time"] as const).flatMap((kind) => {
    const open = blanks.filter((blank) => blank.kind === kind);
    const spans = phrasesIn(text, kind);
    return spans.flatMap((span, index) => {
      const lead = text.slice(spans[index - 1]?.end ?? 0, span.start);
      const cues = (blank: Blank, words: string) =>
        /birth|lahir|naissance/i.test(blank.key)
          ? /\b(born|birth\w*|nee?|anniversaire|lahir|ulang tahun)\b/.test(plain(words))
          : names(words, blank);
      const ends = index > 0 || /\b(until|till|through|back|jusqu au|sampai)( on| the)?$/.test(plain(lead));
      const general = open.filter(({ key }) => !/birth|lahir|naissance/i.test(key));
      const named =
        open.find((blank) => cues(blank, lead)) ??
        (index === 0 ? open.find((blank) => cues(blank, question)) : undefined);
      const blank = named ?? general[ends ? 1 : 0];
      return blank
        ? [{ ...span, line, blank, value: text.slice(span.start, span.end), cued: named !== undefined }]
        : [];
    });
  });
}

/** Where a line says what the model guessed. The value is then the line's own words. */
export function guessedLead(guess: string, line: Line, blank: Blank): Lead | undefined {
  const { text, words, question, language } = line;
  // A yes to a suggestion does not make it one of the user's things, nor their name.
  if (line.offered && (blank.list || blank.kind === "name")) return undefined;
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
  if (plain(value) === plain(spoken(blank.key))) return undefined;
  if (/(level|seniority|proficiency|niveau|tingkat)$/i.test(blank.key) && !grade.test(plain(value))) return undefined;
  if (blank.kind === "text" && !speaksOfSelf(line, blank)) return undefined;
  if (isAim(blank) && inside.length < 2) return undefined;
  if (blank.kind === "name") {
    const stated = /\b(name|appelle|nom|nama\w*|call me)\b/.test(`${plain(question)} ${before}`);
    const introduced = introduction.test(before) || /^ here\b/.test(text.slice(last.end)) || (stated && !before);
    if (!introduced || inside.length > 4 || !(stated || /^\p{Lu}/u.test(value)) || !first.content) return undefined;
  }
  return {
    start: first.start,
    end: last.end,
    line,
    blank,
    value,
    cued: blank.kind === "name" || names(`${question} ${text}`, blank),
  };
}
