import type { LearnOptions } from "./learn-options.ts";

export interface LearningJob extends Omit<LearnOptions, "stream" | "flush"> {
  /** For events that were learned before: `fill` only adds to profiles, and `redo` replaces what models claimed. */
  again?: "fill" | "redo";
}

export interface OptionsByKind {
  learn: LearningJob;
  /** `upTo` is the session's next position when it was queued. A later turn means that the summary is only a part. */
  summarize: { upTo?: number };
  "rolling-summary": object;
  /** `unasked`: its session ended, and no caller asked for it. */
  procedure: { unasked?: true };
}

export type JobKind = keyof OptionsByKind;

export type JobOptions<Kind extends JobKind = JobKind> = OptionsByKind[Kind] & {
  /** How many parts of the job were parked since a step last succeeded. */
  parkedInARow?: number;
};
