import { applyClaim } from "../../core/claim.ts";
import { type Json, plainText } from "../../core/json.ts";
import { type Asker, ask, roomFor, smallWindow, windowTooSmall } from "../ask.ts";
import { locate } from "../ground/evidence.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import { groundField, pathOf, type Slot } from "../ground/profile.ts";
import { inferredReason, spoken } from "../ground/values.ts";
import { lexicons } from "../language/lexicon.ts";
import { readWords } from "../language/words.ts";
import { type Passage, windowsOf } from "../passages.ts";
import { checkPrompt, fillPrompt, smallVersion, translatePrompt } from "../prompts/small.ts";
import { readReply } from "../reply.ts";
import { type Blank, blanksOf } from "./blanks.ts";
import { guesses, shortened } from "./fill.ts";
import { calendarLeads, guessedLead, isAim, type Lead, literalLeads } from "./leads.ts";
import { type Line, linesOf } from "./lines.ts";
import { isSmallTalk, oneLine, saysYes } from "./questions.ts";

const blanksPerCall = 8;
const longestLine = 300;
const listSeparator = /\s*(?:,(?!\d)|;|\s(?:and|et|dan|&)\s)\s*/;

/**
 * Fills one profile with a small model. Leads come from code where a field's type allows, and from
 * the model's guesses otherwise. Each must be in the user's words, and pass a question of its own.
 */
export async function fillProfile(asker: Asker, passages: Passage[], slots: Slot[]): Promise<Findings> {
  const blanks = slots.flatMap(blanksOf);
  const worded = blanks.filter(({ kind }) => kind === "text" || kind === "name");
  const perCall = asker.model.contextTokens < 1024 ? 2 : blanksPerCall;
  const groups = Array.from({ length: Math.ceil(worded.length / perCall) }, (_, index) =>
    worded.slice(index * perCall, (index + 1) * perCall),
  );
  const room = Math.min(smallWindow, ...[[], ...groups].map((group) => roomFor(asker.model, fillPrompt(group, []))));
  if (room < 50) throw windowTooSmall(asker.model);

  const findings: Findings[] = [];
  for (const turns of windowsOf(passages.flatMap(shortened), room)) {
    const window = turns.slice(0, turns.findLastIndex(({ event }) => event.role === "user") + 1);
    const lines = linesOf(window).filter(({ text }) => !isSmallTalk(text));
    if (lines.length === 0) continue;
    findings.push(...lines.flatMap((line) => withdrawals(line, blanks)));

    const leads: Lead[] = [];
    for (const line of lines) leads.push(...(await plainLeads(asker, line, blanks)));
    // The model reads from the first sentence that can count, and the question that it answers.
    const opening = Math.min(
      window.findIndex(({ fresh }) => fresh) - 1,
      ...lines.flatMap(({ evidence }) => evidence.excerpts.map(({ passage }) => window.indexOf(passage))),
    );
    for (const group of groups) {
      for (const [blank, guess] of await guesses(asker, group, window.slice(Math.max(0, opening)))) {
        for (const part of (blank.list ? guess.split(listSeparator) : [guess]).filter(Boolean)) {
          const found = lines.flatMap((line) => {
            const lead =
              line.offered && (blank.list || blank.kind === "name") ? undefined : guessedLead(part, line, blank);
            return lead ? [{ ...lead, line }] : [];
          });
          const best = found.findLast(({ line }) => !line.offered) ?? found.at(-1);
          if (best) leads.push(best);
          else findings.push(refused(pathOf(blank.slot), part, "The user did not say it of this field."));
        }
      }
    }
    const ordered = leads.sort((a, b) => lines.indexOf(a.line) - lines.indexOf(b.line) || a.start - b.start);
    const own = ordered.filter((lead) => !ordered.some((other) => outranks(other, lead, blanks)));
    for (const blank of blanks)
      findings.push(
        await settle(
          asker,
          own.filter((lead) => lead.blank === blank),
        ),
      );
  }
  return merged(findings);
}

/** A schema's options are usually English, so other languages are matched through the model's translation. */
async function plainLeads(asker: Asker, line: Line, blanks: Blank[]): Promise<Lead[]> {
  const open = blanks.filter(({ list }) => !(list && line.offered));
  // An offer's options and numbers describe the thing offered, unless it reads the user's wishes back.
  const confirming = line.evidence.excerpts.some(
    ({ passage }) =>
      /confirm|correct\b.*\?|right\?|you (want|would like)/i.test(passage.text) && passage.event.role !== "user",
  );
  const literal = literalLeads(line, line.offered ? open.filter(({ kind }) => kind === "number" && confirming) : open);
  const leads = [...calendarLeads(line, open), ...literal].map((lead) => ({ ...lead, line }));
  const missed = open.filter(
    (blank) => /option|flag|number/.test(blank.kind) && !literal.some((lead) => lead.blank === blank),
  );
  const wanted = missed.filter(
    ({ kind }) => kind !== "number" || line.words.some(({ key, content }) => content && /^\d+$/.test(key)),
  );
  const text =
    wanted.length > 0 && !line.words.some(({ about }) => about === "other") && (await inEnglish(asker, line));
  if (!text) return leads;
  const translated = { ...line, text, words: readWords(text, lexicons.en), question: "" };
  const stance = (words: Line["words"]) => words.some(({ negated, unreal }) => negated || unreal);
  if (stance(line.words) && !stance(translated.words)) return leads;
  return [
    ...leads,
    ...literalLeads(translated, wanted).map((lead) => ({ ...lead, line, start: 0, end: 0, english: text })),
  ];
}

async function inEnglish(asker: Asker, line: Line): Promise<string | undefined> {
  if (line.language === lexicons.en || line.offered || line.text.length > longestLine) return undefined;
  line.english ??= String(
    readReply(await ask(asker, translatePrompt(oneLine(line.text)), 150), ["english"]).english ?? "",
  );
  return line.english;
}

/** The same words fill one field only. A model that cannot say "unknown" puts them in several. */
function outranks(other: Lead, lead: Lead, blanks: Blank[]): boolean {
  const within = other.line === lead.line && other.start <= lead.start && lead.end <= other.end && lead.end > 0;
  const longer = other.end - other.start > lead.end - lead.start;
  if (other.blank === lead.blank) return within && longer;
  if (lead.blank.kind !== "text" && !(within && other.blank.kind === lead.blank.kind)) return false;
  const [ours, theirs] = [plainText(lead.value), spoken(plainText(other.value))];
  const same = locate(ours, theirs) !== undefined && locate(theirs, ours) !== undefined;

  const strength = ({ blank, cued }: Lead) => (blank.kind !== "text" ? 4 : 0) + (cued ? 2 : 0) + (blank.list ? 1 : 0);
  if (same || (within && other.blank.kind !== "text")) {
    const comesFirst = blanks.indexOf(other.blank) < blanks.indexOf(lead.blank);
    return strength(other) > strength(lead) || (strength(other) === strength(lead) && comesFirst);
  }
  // A phrase that swallows another field's value is the model copying the sentence, unless it is a name or an aim.
  const swallows = other.line === lead.line && lead.start <= other.start && other.end <= lead.end && other.end > 0;
  const aim = isAim(lead.blank) && /\b(to|me|de|veux|mau|ingin) $/.test(lead.line.text.slice(0, lead.start));
  return (
    swallows &&
    !lead.cued &&
    !aim &&
    !/^\p{Lu}\S*( \S+)* \p{Lu}\S*$/u.test(ours.replace(lead.start === 0 ? /^./ : /^$/, "x"))
  );
}

/** Takes every lead of a list, or the newest of any other field, that passes its checks. */
async function settle(asker: Asker, leads: Lead[]): Promise<Findings> {
  const findings: Findings[] = [];
  const blank = leads[0]?.blank;
  if (!blank) return merged([]);
  const passed = new Map<Line, Json[]>();
  for (const lead of blank.list ? leads : leads.toReversed()) {
    const value = resolved(lead);
    const trial = ground({ ...blank.slot }, lead, value);
    const [draft] = trial.drafts;
    const fault =
      draft?.doubt?.reason ?? (draft && !(await confirms(asker, lead)) ? "The model did not confirm it." : undefined);
    if (fault) findings.push(refused(pathOf(blank.slot), value, fault, lead.line.text));
    else if (!draft) findings.push(trial);
    else if (!blank.list) return merged([...findings, ground(blank.slot, lead, value)]);
    else passed.set(lead.line, [...(passed.get(lead.line) ?? []), value]);
  }
  for (const [line, values] of passed)
    findings.push(
      ground(blank.slot, { blank, line, english: leads.find((lead) => lead.line === line)?.english }, values),
    );
  return merged(findings);
}

function ground(slot: Slot, { blank, line, english }: Pick<Lead, "blank" | "line" | "english">, value: Json): Findings {
  const findings = groundField(slot, { value: blank.wrap(value) }, line.evidence, smallVersion);
  // Code matched these to the line or its translation, which is the check that an inferred value needs.
  const matched = english !== undefined || blank.kind === "flag";
  return {
    ...findings,
    drafts: findings.drafts.map((draft) =>
      matched && draft.doubt?.reason === inferredReason ? { ...draft, doubt: undefined } : draft,
    ),
  };
}

function resolved({ blank, line, value }: Lead): Json {
  if (blank.schema.format !== "date") return value;
  const [date, another] = line.evidence.dates;
  return date && !another ? date : value;
}

async function confirms(asker: Asker, { blank, line, value, cued, english }: Lead): Promise<boolean> {
  if (cued && blank.kind !== "text" && blank.kind !== "option") return true;
  // The model judges English far better, so it is asked about the translation wherever that keeps the value.
  const translated = english ?? (await inEnglish(asker, line));
  const said = translated && (english || locate(plainText(value), translated)) ? translated : line.evidence.text;
  const at = Math.max(0, said.indexOf(plainText(value)) - longestLine / 2);
  const text = oneLine(`${line.question.slice(-longestLine / 2)} ${said.slice(at, at + longestLine)}`).trim();
  const claimed = blank.kind === "option" ? spoken(plainText(value)) : plainText(value);
  return saysYes(asker, checkPrompt(text, `The writer's ${spoken(blank.key)} is ${claimed}.`));
}

/** "I no longer use Vim" takes back a stored value in so many words. */
function withdrawals(line: Line, blanks: Blank[]): Findings[] {
  const ended = /\b(anymore|any more|no longer|stopped|quit|dropped|plus|arrêté|lagi|berhenti)\b/i.test(line.text);
  if (line.offered || !ended || line.text.endsWith("?")) return [];
  return blanks.flatMap(({ slot, list, key }) => {
    const held = slot.value;
    if (held === undefined || key !== slot.field.name) return [];
    const denied = (list ? plainText(held).split(", ") : [plainText(held)]).filter((member) => {
      const span = locate(spoken(member), line.text) ?? locate(member, line.text);
      return line.words.some(({ start, negated, about }) => start === span?.start && negated && about !== "other");
    });
    const value = Array.isArray(held) ? denied : denied.join(", ");
    if (denied.length === 0 || (list && applyClaim(held, { op: "remove", fragment: value }) === held)) return [];
    return [groundField(slot, list ? { op: "remove", value } : { op: "clear" }, line.evidence, smallVersion)];
  });
}
