import type { ModelMessage } from "../../core/contracts.ts";
import type { JsonObject } from "../../core/json.ts";
import type { Prompt } from "../ask.ts";
import { objectOf, oneOf } from "./shared.ts";

export const smallVersion = "small/2";

/** A small model follows examples better than instructions. */
function byExample(
  task: string,
  instruction: string,
  examples: [string, string][],
  input: string,
  schema: JsonObject,
): Prompt {
  const shots = examples.flatMap(([content, reply]): ModelMessage[] => [
    { role: "user", content },
    { role: "assistant", content: reply },
  ]);
  return {
    task,
    schema,
    messages: [{ role: "system", content: instruction }, ...shots, { role: "user", content: input }],
  };
}

const phrase = (maxLength: number) => ({ type: "string", maxLength });
const verdict = objectOf({ answer: oneOf(["yes", "no"]) });
const [yes, no] = ['{"answer": "yes"}', '{"answer": "no"}'];

export function fillPrompt(fields: { key: string; meaning: string }[], lines: string[]): Prompt {
  const example = `Fields:
pet: the user's pet
city: where the user lives
drink: what the user orders
day: day of delivery

User: A mocha please, I'm in Porto.
Assistant: We only have green tea. Is that fine?
User: Yes.`;
  return byExample(
    "fill",
    "Fill in the fields that the user states, as JSON. Copy their words. Leave the other fields empty.",
    [[example, '{"pet": "", "city": "Porto", "drink": "green tea", "day": ""}']],
    `Fields:\n${fields.map(({ key, meaning }) => `${key}: ${meaning}`).join("\n")}\n\n${lines.join("\n")}`,
    objectOf(Object.fromEntries(fields.map(({ key }) => [key, phrase(70)]))),
  );
}

export function checkPrompt(text: string, claim: string): Prompt {
  const question = (said: string, claimed: string) => `Text: ${said}\nClaim: ${claimed}`;
  return byExample(
    "check",
    "Does the text show that the claim is true?",
    [
      [question("Any running shoes for a nurse who stands all day?", "The writer's job is nurse."), yes],
      [question("Is Oslo cold in May?", "The writer's city is Oslo."), no],
      [question("I need a gift for a vegan.", "The writer's diet is vegan."), no],
      [question("Help me tune my cello.", "The writer's instrument is cello."), yes],
      [question("I love hiking.", "The writer's employer is hiking."), no],
    ],
    question(text, claim),
    verdict,
  );
}

export function keepPrompt(sentence: string): Prompt {
  return byExample(
    "keep",
    "Does the sentence tell a lasting fact, taste or plan of the writer?",
    [
      ["I have two daughters", yes],
      ["I see what you mean", no],
      ["Saya alergi udang", yes],
      ["Make it shorter", no],
      ["Je suis d'accord", no],
      ["We don't drink coffee", yes],
    ],
    sentence,
    verdict,
  );
}

export function translatePrompt(sentence: string): Prompt {
  return byExample("translate", "Translate to English.", [], sentence, objectOf({ english: phrase(200) }));
}

export function pointsPrompt(lines: string[]): Prompt {
  const example = `User: My kettle leaks.
Assistant: Sorry! I can send a new kettle on Monday.
User: Great, send it to my office.`;
  return byExample(
    "points",
    "List the main points of the conversation, in its own words.",
    [
      [
        example,
        `{"points": ["The user's kettle leaks.", "The assistant can send a new kettle on Monday.", "The user said to send it to the office."]}`,
      ],
    ],
    lines.join("\n"),
    objectOf({ points: { type: "array", items: phrase(120), maxItems: 5 } }),
  );
}
