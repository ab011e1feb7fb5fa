import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { runQueued, waitFlags } from "../queue.ts";
import { counted } from "../terminal-text.ts";

export const command = defineCommand({
  about: "It fills new profile fields. Given a model, it does the work too. Otherwise a server or worker takes it up.",
  flags: {
    scope: flag.scope("Only this scope"),
    redo: flag.toggle("Replace all that models claimed before. Your own edits stand"),
    ...waitFlags,
  },
  examples: ["ingat relearn --config ingat.json", "ingat relearn --redo --model-name qwen3:32b"],
  run: (call) =>
    runQueued(call, async (memory) => {
      const queued = await memory.relearn({ scope: call.flags.scope, redo: call.flags.redo });
      return [queued, `Queued ${counted(queued.events, "event")} of ${counted(queued.scopes, "scope")}.`];
    }),
});
