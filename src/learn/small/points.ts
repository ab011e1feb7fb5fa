import { z } from "zod";
import { type Asker, ask } from "../ask.ts";
import { type Excerpt, textOf } from "../ground/evidence.ts";
import { backs, contentWords, languageOf, sentences } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { pointsPrompt } from "../prompts/small.ts";
import { badReply, listIn, readReply } from "../reply.ts";
import { isSmallTalk, transcript } from "./questions.ts";

/**
 * A small model's point can be false and still use only words that were said: "set the alarm", where setting it
 * failed. So a point only chooses the sentence that holds half of its words, and that sentence is kept as said.
 */
export async function chooseSentences(
  asker: Asker,
  window: Passage[],
): Promise<{ point: string; chosen?: { text: string; excerpts: Excerpt[] } }[]> {
  const reply = readReply(await ask(asker, pointsPrompt(transcript(window)), 400), ["points"]);
  const points = z.array(z.string().trim()).safeParse(listIn(reply, "points")).data;
  if (!points) throw badReply("has a point that is not text");
  const lines = window
    .flatMap((passage) => sentences(passage.text).map((span): Excerpt => ({ ...span, passage })))
    .filter((line) => !isSmallTalk(textOf(line)))
    .map((line) => ({ line, words: contentWords(textOf(line)) }));

  const choices = points.map((point) => {
    const { reporting } = languageOf(point);
    const wanted = contentWords(point).filter(({ form }) => form !== "assistant" && !reporting.has(form));
    // Of two sentences that fit alike, the later is likelier to hold still.
    const [best] = lines
      .map(({ line, words }, place) => ({
        place,
        line,
        held: wanted.filter((word) => words.some((said) => backs(said, word))).length,
      }))
      .reverse()
      .sort((a, b) => b.held - a.held);
    if (!best?.held || best.held * 2 < wanted.length) return { point, place: -1 };
    const [text = ""] = transcript([{ ...best.line.passage, text: textOf(best.line) }]);
    return { point, chosen: { text, excerpts: [best.line] }, place: best.place };
  });
  // In the order said, so that a correction follows what it corrects.
  return choices.sort((a, b) => a.place - b.place);
}
