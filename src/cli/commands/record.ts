import { defineCommand } from "../command.ts";
import { eventFlags, readEvents, showRecorded } from "../events.ts";
import { flag } from "../flags.ts";

export const command = defineCommand({
  args: "[text...]",
  about: "It loads no model. With no text, it reads standard input.",
  flags: { ...eventFlags, noLearn: flag.toggle("Keep it from every language model") },
  examples: [
    'ingat record "I moved to Lyon last week." --scope user_id=ana',
    "git log -1 --format=%B | ingat record --type decision --scope repo=shop",
    "ingat record --input json --session call-7 --scope user_id=ana < turns.jsonl",
  ],
  async run(call) {
    const scope = call.scope();
    const events = await readEvents(call);
    const { ttl, noLearn } = call.flags;
    const { memory } = await call.open({ ifMissing: "create" });
    const recorded = await memory.scope(scope).record(events, { ttl, learn: !noLearn });
    await call.out.result(recorded, showRecorded(recorded));
  },
});
