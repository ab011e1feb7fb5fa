import { entryKinds, field, viewOf } from "./record.ts";
import { sentencesOf, statementsOf } from "./text/sentences.ts";

/** Parts a fact from its cues in an entry's text. */
export const beforeCues = "\n\u001e";

/** What is embedded of an entry. */
export interface Passages {
  /** Its whole text, to be cut into the model's windows. A summary has a text for each point. */
  texts: string[];
  /** A user's statements, or a fact's cues. Only a context compares these with the query. */
  statements: string[];
}

export const pointsOf = (summary: string) => summary.split("\n").filter((point) => point.trim());

const outlineLength = 600;

export function passagesOf(text: string, record: Uint8Array): Passages {
  const view = viewOf(record);
  const kind = entryKinds[view.getUint8(field.kind)];
  if (kind === "summary") return { texts: pointsOf(text), statements: [] };
  if (kind === "fact") {
    const [fact = text, ...cues] = text.split(beforeCues);
    return { texts: [fact], statements: cues };
  }
  if (kind !== "event") return { texts: [text], statements: [] };
  if (view.getUint8(field.generated)) return { texts: [outline(text)], statements: [] };
  const statements = statementsOf(text).map(({ start, end }) => text.slice(start, end));
  return { texts: [text], statements: statements[0] === text.trim() ? [] : statements };
}

/**
 * The opening of a long reply, then the first words of sentences spread over the rest. Replies are nine tenths of a
 * chat and seldom what a request needs, and keywords still find every part of them.
 */
function outline(text: string): string {
  if (text.length <= outlineLength) return text;
  const opening = text.slice(0, outlineLength / 2).replace(/\s\S*$/, "");
  const rest = text.slice(opening.length, 50 * outlineLength);
  const sentences = sentencesOf(rest).filter(({ start, end }) => end - start > 15);
  const step = Math.ceil(sentences.length / 6);
  const starts = sentences
    .filter((_, i) => i % step === 0)
    .map(({ start, end }) => rest.slice(start, Math.min(end, start + 55)).replace(/\s\S*$|[#*`]/g, ""));
  return [opening, ...starts].join(" ").toWellFormed();
}
