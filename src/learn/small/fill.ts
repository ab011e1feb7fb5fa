import { plainText } from "../../core/json.ts";
import { type Asker, ask } from "../ask.ts";
import { sentences } from "../language/words.ts";
import { type Passage, slice } from "../passages.ts";
import { fillPrompt } from "../prompts/small.ts";
import { readReply } from "../reply.ts";
import type { Blank } from "./blanks.ts";
import { transcript } from "./questions.ts";

const longestOffer = 300;

/** Of a long answer only the closing question can matter to a profile, and reading is slow. */
export function shortened(passage: Passage): Passage[] {
  if (passage.event.role === "user" || passage.text.length <= longestOffer) return [passage];
  const last = sentences(passage.text).at(-1);
  return last && last.end - last.start <= longestOffer && passage.text.endsWith("?") ? slice(passage, last) : [];
}

/** The model's guess at each blank. It fills nearly all of them, said or not, so a guess is only a lead. */
export async function guesses(asker: Asker, blanks: Blank[], window: Passage[]): Promise<Map<Blank, string>> {
  const keys = blanks.map(({ key }) => key);
  const text = await ask(asker, fillPrompt(blanks, transcript(window)), 20 + 60 * blanks.length);
  const reply = readReply(text, keys);
  return new Map(
    blanks.flatMap((blank) => (Object.hasOwn(reply, blank.key) ? [[blank, plainText(reply[blank.key] ?? "")]] : [])),
  );
}
