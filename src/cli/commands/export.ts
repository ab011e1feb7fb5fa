import { defineCommand } from "../command.ts";
import { flag, usageError } from "../flags.ts";

const charactersPerWrite = 100_000;

export const command = defineCommand({
  about: "It prints JSON Lines that `ingat import` restores exactly, in either kind of store.",
  flags: {
    scope: flag.scope("Only this scope, such as user_id=ana"),
    containing: flag.scope("Only the scopes that have these pairs: all of one person's data"),
  },
  examples: [
    "ingat export > memory.jsonl",
    "ingat export --containing user_id=ana > ana.jsonl",
    "ingat export | ingat import - --store postgres://localhost/ingat",
  ],
  async run(call) {
    const { flags, out, signal } = call;
    const { scope, containing } = flags;
    if (scope && containing) throw usageError("Give --scope (or INGAT_SCOPE) or --containing, not both.");
    const { memory } = await call.open({ ifMissing: "refuse" });
    let lines = "";
    for await (const record of memory.export({ scope, containing, signal })) {
      lines += `${JSON.stringify(record)}\n`;
      if (lines.length < charactersPerWrite) continue;
      await out.write(lines);
      lines = "";
    }
    await out.write(lines);
    const others = (await memory.banks.list()).map(({ name }) => name).filter((name) => name !== memory.bank);
    if (others.length > 0) out.note(`ingat: This is the bank ${memory.bank}. --bank exports ${others.join(", ")}.`);
  },
});
