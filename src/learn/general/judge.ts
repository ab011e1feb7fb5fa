import { z } from "zod";
import { plainText } from "../../core/json.ts";
import { countTokens } from "../../core/tokens.ts";
import { type Asker, ask, spareTokens } from "../ask.ts";
import { type Answer, consolidatePrompt, type Question } from "../prompts/consolidate.ts";
import { badReply, listIn, readReply } from "../reply.ts";

export const unconfirmed = "A second look found that its quote does not plainly say it.";

const ids = z
  .array(z.coerce.number())
  .nullish()
  .transform((list) => list ?? []);
const answerShape = z.object({
  n: z.coerce.number(),
  confirmed: z.boolean().nullish(),
  wrong: z.array(z.coerce.string()).catch([]),
  same: ids,
  conflicts: ids,
  keep: z.array(z.object({ id: z.coerce.number(), text: z.string() })).catch([]),
});

/** More than these in one call, and the answers may not fit in a reply. */
const most = { questions: 80, tokens: 16_000 };

const sizeOf = (question: Question) => countTokens(JSON.stringify(question)) + 4;

/** Drops the least likely candidates, then what lies far from the claim's words, until the question fits. */
function shortened(question: Question, room: number): Question {
  let short = question;
  while (sizeOf(short) > room && (short.known?.length ?? 0) > 1) short = { ...short, known: short.known?.slice(0, -1) };
  const claimed = question.fact ?? question.retraction ?? question.point ?? plainText(question.claim?.value ?? "");
  const words = claimed.split(/\s+/).sort((a, b) => b.length - a.length);
  for (let length = room * 2; sizeOf(short) > room && length > 20; length = Math.floor(length / 2)) {
    const cut = (text: string) => text.slice(0, length).toWellFormed();
    const around = (line: string) => {
      const from = line.lastIndexOf(words.find((word) => line.includes(word)) ?? line) - length / 2;
      const lead = line.slice(0, line.indexOf(": ") + 2);
      return from > lead.length ? `${lead}… ${cut(line.slice(from))}` : cut(line);
    };
    const known = short.known?.map(({ id, text }) => ({ id, text: cut(text) }));
    short = {
      ...short,
      fact: length < room ? short.fact && cut(short.fact) : short.fact,
      said: question.said?.map(around),
      known,
    };
  }
  return short;
}

/** Has a capable model answer every question, in as few calls as its window allows. */
export async function judge(asker: Asker, questions: Question[]): Promise<Answer[]> {
  const { model } = asker;
  const room = Math.min(most.tokens, Math.floor(spareTokens(model, consolidatePrompt([], model.contextTokens)) * 0.65));
  const batches: Question[][] = [];
  let used = Infinity;
  for (const question of questions.map((one) => shortened(one, room))) {
    used += sizeOf(question);
    if (used > room || batches.at(-1)?.length === most.questions) {
      batches.push([]);
      used = sizeOf(question);
    }
    batches.at(-1)?.push(question);
  }
  const answers: Answer[] = [];
  for (const batch of batches) {
    const reply = readReply(await ask(asker, consolidatePrompt(batch, model.contextTokens)), ["answers"]);
    const given = z.array(answerShape).safeParse(listIn(reply, "answers")).data;
    for (const index of batch.keys()) {
      const answer = given?.find(({ n }) => n === index + 1);
      if (!answer) throw badReply("leaves an item unanswered");
      answers.push(answer);
    }
  }
  return answers;
}
