import { z } from "zod";
import { eventResult } from "../../core/event.ts";
import { filledTextShape } from "../../core/shapes.ts";
import { scopeOperation } from "../operation.ts";

const turnResult = eventResult
  .pick({ role: true, type: true, speaker: true, text: true, time: true, payload: true })
  .partial({ type: true, time: true });

export const conversationOperations = {
  "conversation.read": scopeOperation({
    summary: "Read a pasted chat or JSON messages into turns that `record` takes. Nothing is stored.",
    access: "read",
    input: z.strictObject({ text: filledTextShape }),
    output: z.object({
      turns: z.array(turnResult),
      /** What was left out or assumed. */
      notes: z.array(z.string()),
    }),
    async run(_, { text }) {
      const { readPasted } = await import("../../importers/pasted.ts");
      const { events, notes } = await readPasted(text);
      const turns = JSON.parse(JSON.stringify(events.map((event) => ({ ...event, role: event.role ?? "user" }))));
      return { turns, notes };
    },
  }),
};
