import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { Hit } from "../api/operations/recall.ts";
import { fixNote, isFix } from "../core/fixes.ts";
import type { Note } from "../core/notes.ts";
import { comparable } from "../core/text.ts";
import { excerpt } from "../core/tool-call.ts";
import { matchedWords } from "../recall/text/analyse.ts";
import { isQuestion, sentencesOf } from "./sentences.ts";

const mostNotes = 3;
const candidates = 20;
const longestQuery = 2000;
/** A line longer than this is a log or a table, and shares words with anything. */
const longestSentence = 500;

/** Nearly every request to a coding agent has some of these, so sharing them shows nothing. */
const everyday = new Set(
  `add again all also bug change check code create done error fail file fix function get go help issue let like look make
  need new now ok okay one pass please problem project remove repo run see show sure test thank think try update use want
  work write yes`
    .split(/\s+/)
    .flatMap((word) => [word, `${word}s`, `${word}es`, ...["ed", "ing"].map((end) => word.replace(/e$/, "") + end)]),
);

/**
 * What surely bears on a prompt, which is usually nothing. An agent that is handed loosely related memories does
 * worse than one with none, so a high rank is not enough: one sentence must share much of the prompt's subject.
 */
export async function notesForPrompt(project: ScopedMemory, prompt: string, session: string): Promise<Note[]> {
  const asked = excerpt(prompt, longestQuery);
  const subject = telling(asked, asked);
  const fixes = await notesForError(project, prompt);
  if (fixes.length > 0 || subject.length === 0) return fixes;
  const query = subject.join(" ");
  const memories = await project.search(query, { kinds: ["fact", "procedure", "summary"], limit: candidates });
  const turns = await project.search(query, { kinds: ["event"], types: ["message", "decision"], limit: candidates });
  const said = new Set([comparable(prompt)]);
  const sure = (hits: Hit[]) =>
    hits.flatMap((hit) => {
      if (hit.session === session || hit.outdated || isFix(hit) || hit.role === "tool" || hit.role === "system")
        return [];
      const text = bearingPart(hit, query, subject.length);
      if (!text || said.has(comparable(text))) return [];
      said.add(comparable(text));
      return [{ id: hit.id, label: [hit.time.slice(0, 10), hit.role ?? hit.kind].join(", "), text }];
    });
  const known = sure(memories);
  const heard = sure(turns);
  // When many turns fit as well, the words are just this project's everyday ones.
  return [...known, ...(heard.length > 2 * mostNotes ? [] : heard)].slice(0, mostNotes);
}

export async function notesForError(project: ScopedMemory, error: string): Promise<Note[]> {
  return (await project.procedures.fixes(error)).items.map(fixNote).slice(0, mostNotes);
}

function telling(query: string, text: string): string[] {
  return matchedWords(query, text).filter((word) => word.length > 1 && !everyday.has(word));
}

/** A memory whole, or the sentences of a turn that bear. */
function bearingPart({ kind, text, role }: Hit, query: string, subjectSize: number): string | undefined {
  const bears = (sentence: string) => {
    const shared = telling(query, sentence).length;
    if (shared < 2) return shared === 1 && subjectSize === 1 && kind !== "event" && kind !== "summary";
    const ofPrompt = shared / subjectSize;
    const ofSentence = shared / telling(sentence, sentence).length;
    // An assistant writes about everything, so its words need more in common than the user's.
    return role === "assistant" ? ofPrompt >= 0.6 : ofPrompt >= 0.5 || ofSentence >= 0.4;
  };
  if (kind === "fact") return bears(text) ? text : undefined;
  if (kind === "procedure") return bears(text.split("\n", 2).join(" ")) ? text : undefined;
  const sentences = sentencesOf(excerpt(text, 2 * longestQuery));
  const at = sentences.findIndex((each) => each.length <= longestSentence && !isQuestion(each) && bears(each));
  // The next sentence often gives the reason.
  return at === -1 ? undefined : sentences.slice(at, at + 2).join(" ");
}
