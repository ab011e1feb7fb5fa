import { z } from "zod";
import { countTokens } from "../../core/tokens.ts";
import { type Asker, ask, roomFor } from "../ask.ts";
import { type Answer, consolidatePrompt, type Question } from "../prompts/consolidate.ts";
import { badReply, listIn, readReply } from "../reply.ts";

const ids = z
  .array(z.coerce.number())
  .nullish()
  .transform((list) => list ?? []);
const answerShape = z.object({ n: z.coerce.number(), confirmed: z.boolean().nullish(), same: ids, conflicts: ids });

const sizeOf = (question: Question) => countTokens(JSON.stringify(question)) + 4;

/** Drops the least likely candidates, then the ends of long texts, until the question fits. */
function shortened(question: Question, room: number): Question {
  let short = question;
  while (sizeOf(short) > room && (short.known?.length ?? 0) > 1) short = { ...short, known: short.known?.slice(0, -1) };
  for (let length = room * 2; sizeOf(short) > room && length > 20; length = Math.floor(length / 2)) {
    const cut = (text: string) => text.slice(0, length).toWellFormed();
    const known = short.known?.map(({ id, text }) => ({ id, text: cut(text) }));
    short = { ...short, fact: short.fact && cut(short.fact), said: short.said?.map(cut), known };
  }
  return short;
}

/** Has a capable model answer every question, in as few calls as its window allows. */
export async function judge(asker: Asker, questions: Question[]): Promise<Answer[]> {
  const room = Math.floor(roomFor(asker.model, consolidatePrompt([])) * 1.3);
  const batches: Question[][] = [];
  let used = Infinity;
  for (const question of questions.map((one) => shortened(one, room))) {
    used += sizeOf(question);
    if (used > room) {
      batches.push([]);
      used = sizeOf(question);
    }
    batches.at(-1)?.push(question);
  }
  const answers: Answer[] = [];
  for (const batch of batches) {
    const reply = readReply(await ask(asker, consolidatePrompt(batch)), ["answers"]);
    const given = z.array(answerShape).safeParse(listIn(reply, "answers")).data;
    for (const index of batch.keys()) {
      const answer = given?.find(({ n }) => n === index + 1);
      if (!answer) throw badReply("leaves an item unanswered");
      answers.push(answer);
    }
  }
  return answers;
}
