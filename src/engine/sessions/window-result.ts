import { z } from "zod";
import { eventResult } from "../../core/event.ts";

export const windowResult = z.object({
  /** Stands in for the omitted turns, a point to a line. Absent until one has been made. */
  summary: z.string().optional(),
  /** The newest turns, oldest first. */
  turns: z.array(eventResult),
  /** How many earlier turns were left out. */
  omitted: z.int(),
  /** The newest turn alone was over the budget, so only the end of its text is here, without its payload. */
  truncated: z.literal(true).optional(),
  tokens: z.int(),
});

/** As much of a session as fits a token budget. */
export type SessionWindow = z.infer<typeof windowResult>;
