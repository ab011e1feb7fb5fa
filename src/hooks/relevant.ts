import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { Hit, SearchOptions } from "../api/operations/recall.ts";
import { fixNote, isFix } from "../core/fixes.ts";
import type { Note } from "../core/notes.ts";
import { comparable } from "../core/text.ts";
import { excerpt } from "../core/tool-call.ts";
import { hasPassed } from "../recall/context/lines.ts";
import { matchedWords } from "../recall/text/analyse.ts";
import { isRequest, ownSentences } from "./sentences.ts";

const mostNotes = 3;
const candidates = 20;
const longestQuery = 2000;
/** A line longer than this is a log or a table, and shares words with anything. */
const longestSentence = 500;

/** A reply of fewer telling words says only that the work was done. */
const leastAnswer = 5;

/** Nearly every request to a coding agent has some of these, so sharing them shows nothing. */
const everyday = new Set(
  `add again all also bug change check code create done error fail file fix function get go help issue let like look make
  need new now ok okay one pass please problem project remove repo run see show sure take test thank think try update use want
  work write yes`
    .split(/\s+/)
    .flatMap((word) => [word, `${word}s`, `${word}es`, ...["ed", "ing"].map((end) => word.replace(/e$/, "") + end)]),
);

/** What a prompt is about. */
interface Subject {
  /** Its telling words, as a query. */
  query: string;
  size: number;
  /** Those that it writes as names, such as GraphQL, in lower case. */
  names: Set<string>;
}

/**
 * What surely bears on a prompt, which is usually nothing. An agent that is handed loosely related memories does
 * worse than one with none, so a high rank is not enough: one sentence must share much of the prompt's subject.
 */
export async function notesForPrompt(project: ScopedMemory, prompt: string, session: string): Promise<Note[]> {
  const fixes = await notesForError(project, prompt);
  const subject = subjectOf(excerpt(prompt, longestQuery));
  if (fixes.length > 0 || subject.size === 0) return fixes;
  const search = async (options: SearchOptions) =>
    (await project.search(subject.query, { ...options, limit: candidates })).filter(
      (hit) => hit.session !== session && mayTell(hit),
    );
  const memories = await search({ kinds: ["fact", "procedure", "summary"] });
  const turns = await search({ kinds: ["event"], types: ["message", "decision"] });
  const heard = bearing(turns, subject);
  // When many turns fit as well, the words are just this project's everyday ones.
  const notes = [...bearing(memories, subject), ...(heard.length > 2 * mostNotes ? [] : heard)];
  notes.push(...(await earlierAnswer(project, turns, subject)));
  const repeats = (note: Note, other: Note) => note.id === other.id || comparable(note.text) === comparable(other.text);
  return notes.filter((note, at) => !notes.slice(0, at).some((other) => repeats(note, other))).slice(0, mostNotes);
}

export async function notesForError(project: ScopedMemory, error: string): Promise<Note[]> {
  return (await project.procedures.fixes(error)).items.map(fixNote).slice(0, mostNotes);
}

/** A fix is told only for its own error, and what a tool printed is nobody's word. */
function mayTell(hit: Hit): boolean {
  const isOver = hasPassed(hit.endsOn, new Date().toISOString().slice(0, 10));
  return !hit.outdated && !isOver && !isFix(hit) && hit.role !== "tool" && hit.role !== "system";
}

function telling(query: string, text: string): string[] {
  return matchedWords(query, text).filter((word) => word.length > 1 && !everyday.has(word));
}

function subjectOf(prompt: string): Subject {
  const words = telling(prompt, prompt);
  const names = prompt.match(/(?<=[\p{L},] )\p{Lu}\p{Ll}\p{L}+|\b\p{L}*\p{Ll}\p{Lu}\p{L}*/gu) ?? [];
  return { query: words.join(" "), size: words.length, names: new Set(names.map((name) => name.toLowerCase())) };
}

/** How much of the subject a sentence has, and how much of the sentence that is. */
function overlap({ query, size }: Subject, sentence: string) {
  const shared = telling(query, sentence);
  return { shared, ofPrompt: shared.length / size, ofSentence: shared.length / telling(sentence, sentence).length };
}

const noteOf = ({ id, time, role, kind }: Pick<Hit, "id" | "time" | "role" | "kind">, text: string): Note => ({
  id,
  label: `${time.slice(0, 10)}, ${role ?? kind}`,
  text,
});

/** Each memory that bears, whole, and the statements that do from each turn. */
function bearing(hits: Hit[], subject: Subject): Note[] {
  return hits.flatMap((hit) => {
    const { kind, text } = hit;
    if (kind === "fact" || kind === "procedure")
      return bears(hit, text.split("\n", 1).join(), subject) ? noteOf(hit, text) : [];
    const statements = ownSentences(excerpt(text, 2 * longestQuery)).filter(
      (sentence) => sentence.length <= longestSentence && !isRequest(sentence),
    );
    const at = statements.findIndex((statement) => bears(hit, statement, subject));
    // The next sentence often gives the reason.
    return at === -1 ? [] : noteOf(hit, statements.slice(at, at + 2).join(" "));
  });
}

function bears({ kind, role }: Hit, sentence: string, subject: Subject): boolean {
  const { shared, ofPrompt, ofSentence } = overlap(subject, sentence);
  // An assistant writes about everything, so its words need more in common than the user's.
  if (role === "assistant" || kind === "summary") return shared.length >= 2 && ofPrompt > 0.7 && ofSentence < 1;
  if (shared.length >= 2) return ofPrompt >= 0.5 || ofSentence >= 0.4;
  return (
    ofPrompt >= 1 / 3 && shared.some((word) => subject.names.has(word) || (subject.size === 1 && kind !== "event"))
  );
}

/** An old request is no news, but when it is made again, what came of it is. */
async function earlierAnswer(project: ScopedMemory, turns: Hit[], subject: Subject): Promise<Note[]> {
  const asked = turns.find(({ role, text }) => {
    if (role !== "user" || text.length > longestSentence) return false;
    const { shared, ofPrompt, ofSentence } = overlap(subject, text);
    return shared.length >= 2 && Math.min(ofPrompt, ofSentence) > 0.7;
  });
  if (!asked?.session) return [];
  const { items } = await project.events.list({ session: asked.session, since: asked.time, types: ["message"] });
  const reply = items[items.findIndex(({ id }) => id === asked.id) - 1];
  if (reply?.role !== "assistant" || telling(reply.text, reply.text).length < leastAnswer) return [];
  return [noteOf({ ...reply, kind: "event" }, excerpt(reply.text, longestSentence))];
}
