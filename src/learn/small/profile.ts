import { plainText } from "../../core/json.ts";
import { type Asker, ask, roomFor, windowTooSmall } from "../ask.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import { type FieldState, groundField, pathOf } from "../ground/profile.ts";
import { locate } from "../ground/quotes.ts";
import { spoken } from "../ground/values.ts";
import { lexicons } from "../language/lexicon.ts";
import { isSmallTalk, readWords, sentences, type Word } from "../language/words.ts";
import { type Passage, slice, windowsOf } from "../passages.ts";
import { fillPrompt, smallVersion } from "../prompts/small.ts";
import { readReply } from "../reply.ts";
import {
  type Candidate,
  calendarCandidates,
  guessedCandidate,
  literalCandidates,
  termCandidates,
} from "./candidates.ts";
import { chooseValues } from "./choose.ts";
import { type LeafField, leavesOf } from "./fields.ts";
import { inEnglish, type Line, linesOf, longestLine, smallWindow, transcript } from "./lines.ts";

const listSeparator = /\s*(?:,(?!\d)|;|\s(?:and|et|dan|&)\s)\s*/;
const readsBack = /confirm|correct\b.*\?|right\?|you (want|would like)/i;
const ended = /\b(anymore|any more|no longer|stopped|quit|dropped|plus|arrêté|lagi|berhenti)(?!\w)/i;

/**
 * Fills one profile with a small model. Candidates come from code where a field's type allows, and from
 * the model's guesses otherwise. Each must be in the user's words, and pass a question of its own.
 */
export async function fillProfile(asker: Asker, passages: Passage[], fields: FieldState[]): Promise<Findings> {
  const leaves = fields.flatMap(leavesOf);
  const worded = leaves.filter(({ kind }) => kind === "text" || kind === "name");
  const perCall = asker.model.contextTokens < 1024 ? 2 : 8;
  const groups = worded.flatMap((_, index) => (index % perCall ? [] : [worded.slice(index, index + perCall)]));
  const room = Math.min(smallWindow, ...groups.map((group) => roomFor(asker.model, fillPrompt(group, []))));
  if (room < 50) throw windowTooSmall(asker.model);

  const findings: Findings[] = [];
  for (const window of windowsOf(passages.flatMap(shortened), room)) {
    const lines = linesOf(window).filter(({ text }) => !isSmallTalk(text));
    if (lines.length === 0) continue;
    findings.push(...lines.flatMap((line) => withdrawals(line, leaves)));
    const candidates: Candidate[] = [];
    for (const line of lines) candidates.push(...(await codeCandidates(asker, line, leaves)));
    for (const group of groups) {
      for (const { leaf, guess } of await guesses(asker, group, worthReading(window, lines))) {
        const found = lines.flatMap((line) => guessedCandidate(guess, line, leaf) ?? []);
        const candidate = found.findLast(({ line }) => !line.offered) ?? found.at(-1);
        if (candidate) candidates.push(candidate);
        else findings.push(refused(pathOf(leaf.state), guess, "The user did not say it of this field."));
      }
    }
    candidates.push(...lines.flatMap((line) => termCandidates(line, leaves, candidates)));
    candidates.sort((a, b) => lines.indexOf(a.line) - lines.indexOf(b.line) || a.start - b.start);
    findings.push(await chooseValues(asker, candidates, leaves));
  }
  return merged(findings);
}

/** Of a long answer only the closing question can matter to a profile, and reading is slow. */
function shortened(passage: Passage): Passage[] {
  if (passage.event.role === "user" || passage.text.length <= longestLine) return [passage];
  const last = sentences(passage.text).at(-1);
  return last && last.end - last.start <= longestLine && passage.text.endsWith("?") ? slice(passage, last) : [];
}

/** From the question before the first line that can count, to the last such line or the yes that it got. */
function worthReading(window: Passage[], lines: Line[]): Passage[] {
  const places = lines.flatMap(({ evidence }) => evidence.excerpts.map(({ passage }) => window.indexOf(passage)));
  const first = Math.min(...places);
  const asked = window[first]?.event.role === "user" && window[first - 1]?.event.role === "assistant";
  return window.slice(first - Number(asked), Math.max(...places) + 1);
}

/** The model fills nearly every field, said or not, so a guess is only a place to look. */
async function guesses(
  asker: Asker,
  leaves: LeafField[],
  turns: Passage[],
): Promise<{ leaf: LeafField; guess: string }[]> {
  const text = await ask(asker, fillPrompt(leaves, transcript(turns)), 20 + 60 * leaves.length);
  const reply = readReply(
    text,
    leaves.map(({ key }) => key),
  );
  return leaves.flatMap((leaf) => {
    const whole = Object.hasOwn(reply, leaf.key) ? plainText(reply[leaf.key] ?? "") : "";
    return [...new Set(leaf.list ? whole.split(listSeparator) : [whole])]
      .filter(Boolean)
      .map((guess) => ({ leaf, guess }));
  });
}

async function codeCandidates(asker: Asker, line: Line, leaves: LeafField[]): Promise<Candidate[]> {
  if (line.offered) {
    // An offer's options and numbers describe the thing offered, unless it reads the user's wishes back.
    const single = leaves.filter(({ list }) => !list);
    const confirming = readsBack.test(line.evidence.excerpts[0]?.passage.text ?? "");
    return [
      ...calendarCandidates(line, single),
      ...literalCandidates(
        line,
        single.filter(({ kind }) => kind === "number" && confirming),
      ),
    ];
  }
  const candidates = [...calendarCandidates(line, leaves), ...literalCandidates(line, leaves)];
  const counts = line.words.some(({ key, content }) => content && /^\d+$/.test(key));
  const missed = leaves
    .filter(({ kind }) => kind === "option" || kind === "flag" || (kind === "number" && counts))
    .filter((leaf) => !candidates.some((candidate) => candidate.leaf === leaf));
  return missed.length ? [...candidates, ...(await translatedCandidates(asker, line, missed))] : candidates;
}

/** A schema's words are usually English, so other languages are matched through the model's translation. */
async function translatedCandidates(asker: Asker, line: Line, leaves: LeafField[]): Promise<Candidate[]> {
  const english = !line.words.some(({ about }) => about === "other") && (await inEnglish(asker, line));
  if (!english) return [];
  const words = readWords(english, lexicons.en);
  const hedged = (all: Word[]) => all.some(({ negated, unreal }) => negated || unreal);
  if (hedged(line.words) && !hedged(words)) return [];
  return literalCandidates({ ...line, text: english, words, question: "" }, leaves).map((candidate) => ({
    ...candidate,
    line,
    start: 0,
    end: 0,
    translated: true,
  }));
}

/** "I no longer use Vim" takes back a stored value in so many words. */
function withdrawals(line: Line, leaves: LeafField[]): Findings[] {
  if (line.offered || !ended.test(line.text) || line.text.endsWith("?")) return [];
  return leaves.flatMap(({ state, list, key }) => {
    if (state.value === undefined || key !== state.field.name) return [];
    const held = plainText(state.value);
    const denied = (list ? held.split(", ") : [held]).filter((member) => {
      const span = locate(spoken(member), line.text) ?? locate(member, line.text);
      return line.words.some(({ start, negated, about }) => start === span?.start && negated && about !== "other");
    });
    if (denied.length === 0) return [];
    return [groundField(state, list ? { op: "remove", value: denied } : { op: "clear" }, line.evidence, smallVersion)];
  });
}
