import { z } from "zod";
import { type Asker, ask } from "../ask.ts";
import type { Citation } from "../ground/evidence.ts";
import { backs, contentWords, sentences } from "../language/words.ts";
import type { Passage } from "../passages.ts";
import { pointsPrompt } from "../prompts/small.ts";
import { badReply, listIn, readReply } from "../reply.ts";
import { transcript } from "./questions.ts";

const quotesPerPoint = 3;

/** A small model cannot cite, so code looks for the few sentences that hold most of each point's words. */
export async function proposePoints(asker: Asker, window: Passage[]): Promise<{ text: string; quotes: Citation[] }[]> {
  const reply = readReply(await ask(asker, pointsPrompt(transcript(window)), 400), ["points"]);
  const points = z.array(z.string().trim()).safeParse(listIn(reply, "points")).data;
  if (!points) throw badReply("has a point that is not text");
  const lines = window.flatMap(({ text: whole }, index) =>
    sentences(whole).map(({ start, end }) => ({
      n: index + 1,
      text: whole.slice(start, end),
      words: contentWords(whole.slice(start, end)),
    })),
  );
  return points.map((text) => {
    let missing = contentWords(text);
    const quotes: Citation[] = [];
    while (quotes.length < quotesPerPoint) {
      const left = lines.map((line) => ({
        line,
        rest: missing.filter((word) => !line.words.some((said) => backs(said, word))),
      }));
      const [best] = left.sort((a, b) => a.rest.length - b.rest.length);
      if (!best || best.rest.length === missing.length) break;
      quotes.push(best.line);
      missing = best.rest;
    }
    return { text, quotes };
  });
}
