import { defineCommand } from "../command.ts";
import { printableJson } from "../terminal-text.ts";

export const command = defineCommand({
  about:
    "Other commands store them too, but never put an earlier version of a schema back, and this one does. " +
    "It prints the bank's configuration, and with no --config does nothing else.",
  examples: ["ingat configure --config ingat.json", "ingat configure --bank shop"],
  async run(call) {
    const { memory } = await call.open({ ifMissing: call.flags.config ? "create" : "empty" });
    const config = await memory.configure({ profiles: call.settings.bankSettings.profiles });
    await call.out.result(config, printableJson(config, 2));
  },
});
