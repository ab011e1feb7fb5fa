import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { showScope } from "../terminal-text.ts";

export const command = defineCommand({
  args: "[part]",
  about: "With a part of a value, only the scopes that have it.",
  flags: {
    containing: flag.scope("Only scopes that have these keys and values"),
    limit: flag.count("The most scopes (default: all)"),
  },
  examples: ["ingat scopes", "ingat scopes ana", "ingat scopes --containing user_id=ana"],
  async run(call) {
    const { containing, limit } = call.flags;
    const { memory } = await call.open({ ifMissing: "empty" });
    const scopes = await memory.scopes({ containing, limit, matching: call.args[0] });
    await call.out.result(scopes, scopes.map(showScope).join("\n"));
  },
});
