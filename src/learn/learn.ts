import { own } from "../core/json.ts";
import type { Learned } from "../core/proposal.ts";
import { shrinking } from "./ask.ts";
import { consolidate } from "./consolidate.ts";
import { extract } from "./extract.ts";
import { factAsWritten } from "./ground/facts.ts";
import { type Draft, type Findings, merged } from "./ground/findings.ts";
import type { Slot } from "./ground/profile.ts";
import type { LearnInput } from "./input.ts";
import { judge } from "./judge.ts";
import { isSpeech, passagesOf } from "./passages.ts";
import { readSimply } from "./small/read.ts";
import { judgeByRule } from "./small/rules.ts";

/** Reads events, and proposes the claims that they support. */
export function learn(input: LearnInput): Promise<Learned> {
  return shrinking(input.model, async (model) => {
    const pass = { ...input, model };
    const { drafts, rejected } = input.verbatim
      ? merged(passagesOf(input.events).map(factAsWritten))
      : await read(pass);
    const order = new Map(input.events.map(({ key }, index) => [key, index]));
    const place = ({ proposal }: Draft) => Math.max(...proposal.quotes.map(({ event }) => order.get(event) ?? -1));
    // Overlapping windows can yield a claim twice.
    const identity = ({ proposal: { target, op, fragment }, retracts }: Draft) =>
      JSON.stringify([target, op, fragment, retracts]);
    const distinct = [...new Map(drafts.map((draft) => [`${place(draft)} ${identity(draft)}`, draft])).values()];
    const findings = { drafts: distinct.sort((a, b) => place(a) - place(b)), rejected };
    return consolidate(pass, findings, async (questions) =>
      model.small ? questions.map(judgeByRule) : judge(pass, questions),
    );
  });
}

function read(input: LearnInput): Promise<Findings> {
  const passages = [...passagesOf(input.earlier.filter(isSpeech), false), ...passagesOf(input.events.filter(isSpeech))];
  const slots = input.profiles.flatMap(({ schema, values }) =>
    [...schema.fields.values()].map(
      (field): Slot => ({ profile: schema.id, about: schema.description, field, value: own(values, field.name) }),
    ),
  );
  return (input.model.small ? readSimply : extract)(input, passages, slots);
}
