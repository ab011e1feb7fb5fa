import { own } from "../core/json.ts";
import type { Learned } from "../core/proposal.ts";
import { consolidate } from "./consolidate.ts";
import { factAsWritten } from "./ground/facts.ts";
import { type Draft, merged } from "./ground/findings.ts";
import type { LearnInput } from "./input.ts";
import type { Learner } from "./learner.ts";
import { isSpeech, passagesOf } from "./passages.ts";

/** Reads events, and proposes the claims that they support. */
export async function runPass(learner: Learner, input: LearnInput): Promise<Learned> {
  const passages = [...passagesOf(input.earlier.filter(isSpeech), false), ...passagesOf(input.events.filter(isSpeech))];
  const fields = input.profiles.flatMap(({ schema: { id, description, fields }, values }) =>
    [...fields.values()].map((field) => ({ profile: id, about: description, field, value: own(values, field.name) })),
  );
  const { drafts, rejected } = input.verbatim
    ? merged(passagesOf(input.events).map(factAsWritten))
    : await learner.extract(input, passages, fields);
  const order = new Map(input.events.map(({ key }, index) => [key, index]));
  const place = ({ proposal }: Draft) => Math.max(...proposal.quotes.map(({ event }) => order.get(event) ?? -1));
  // Overlapping windows can yield a claim twice.
  const identity = ({ proposal: { target, op, fragment }, retracts }: Draft) =>
    JSON.stringify([target, op, fragment, retracts]);
  const distinct = [...new Map(drafts.map((draft) => [`${place(draft)} ${identity(draft)}`, draft])).values()];
  const findings = { drafts: distinct.sort((a, b) => place(a) - place(b)), rejected };
  return consolidate(input, findings, (questions) => learner.judge(input, questions));
}
