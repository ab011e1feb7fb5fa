import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";

/** It has no `run`: `../hook/run.ts` takes over before the arguments are parsed, so that it is quick and exits 0. */
export const command = defineCommand({
  about:
    "It reads the event from standard input, records it, and prints what the agent should know. It always exits 0, and `ingat doctor` shows its failures. Its store is in your data folder, and it redacts secrets.",
  flags: {
    noBackground: flag.toggle("Start no background process. Each hook is slower, and nothing is embedded or learned"),
  },
  examples: ["ingat hook < event.json", "ingat hook --config ~/ingat.json < event.json"],
});
