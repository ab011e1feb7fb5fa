import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { runQueued, waitFlags } from "../queue.ts";
import { counted } from "../terminal-text.ts";

export const command = defineCommand({
  args: "[job]",
  about: "Given a model, it does the work too. Otherwise a server or worker takes it up.",
  flags: { scope: flag.scope("Only this scope"), ...waitFlags },
  examples: ["ingat retry", "ingat retry --scope user_id=ana --no-wait"],
  run: (call) =>
    runQueued(call, async (memory) => {
      const resumed = await memory.retry({ scope: call.flags.scope, job: call.args[0] });
      return [resumed, `Resumed ${counted(resumed.jobs, "job")}.`];
    }),
});
