import { z } from "zod";
import {
  jsonObjectResult,
  jsonObjectShape,
  jsonResult,
  jsonShape,
  nameShape,
  scopeResult,
  textShape,
  timeResult,
} from "./shapes.ts";
import { timeShape } from "./time.ts";

export const eventTypeShape = z.enum(["message", "tool_call", "decision", "error"]);
export const roleShape = z.enum(["user", "assistant", "system", "tool"]);
export type EventType = z.infer<typeof eventTypeShape>;
export type Role = z.infer<typeof roleShape>;

export const eventInputShape = z
  .strictObject({
    /** Your own id, unique in the scope. Recording it again changes nothing. */
    id: nameShape.optional(),
    text: textShape.optional(),
    /** Anything else, such as a tool's arguments. It is kept, but neither searched nor learned from. */
    payload: jsonShape.optional(),
    type: eventTypeShape.default("message"),
    role: roleShape.default("user"),
    speaker: nameShape.optional(),
    session: nameShape.optional(),
    /** When it was said. The default is now. */
    time: timeShape.optional(),
    metadata: jsonObjectShape.optional(),
  })
  .refine((event) => event.text !== undefined || event.payload !== undefined, "an event needs `text` or a `payload`");

export type EventInput = z.input<typeof eventInputShape>;
export type CheckedEvent = z.output<typeof eventInputShape>;

export const eventResult = z.object({
  id: z.string(),
  scope: scopeResult,
  type: eventTypeShape,
  role: roleShape,
  speaker: z.string().optional(),
  text: z.string(),
  payload: jsonResult.optional(),
  metadata: jsonObjectResult,
  session: z.string().optional(),
  /** Its place in the session, from 0. */
  position: z.int().optional(),
  /** When it was said, with the UTC offset it was given. */
  time: timeResult,
  recordedAt: timeResult,
  expiresAt: timeResult.optional(),
  archived: z.boolean(),
});

/** Something that was said or done, kept verbatim. */
export type StoredEvent = z.infer<typeof eventResult>;
