import type { Learned } from "../core/proposal.ts";
import { type Asker, shrinking } from "./ask.ts";
import { generalLearner } from "./general/learner.ts";
import type { Learner } from "./learner.ts";
import { runPass } from "./pass.ts";
import { writeProcedure, writeSummary } from "./sessions.ts";
import { smallLearner } from "./small/learner.ts";

export const learnerFor = ({ model }: Asker): Learner => (model.small ? smallLearner : generalLearner);

/** Runs a task with the learner that suits the model, in a window that the model accepts. */
function withLearner<Input extends Asker>(task: (learner: Learner, input: Input) => Promise<Learned>) {
  return (input: Input) => shrinking(input.model, (model) => task(learnerFor(input), { ...input, model }));
}

export const learn = withLearner(runPass);
export const summarize = withLearner(writeSummary);
export const learnProcedure = withLearner(writeProcedure);
