import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { counted } from "../terminal-text.ts";

const showCounts = (counts: Record<string, number>) =>
  Object.entries(counts)
    .map(([name, count]) => `${name} ${count.toLocaleString("en")}`)
    .join(", ");

export const command = defineCommand({
  about: "A server or worker does this on a schedule.",
  flags: { dryRun: flag.toggle("Change nothing, and show what would be done") },
  examples: ["ingat maintain --dry-run", "ingat maintain --bank shop --json"],
  async run(call) {
    const { memory } = await call.open({ ifMissing: "refuse" });
    const done = await memory.maintain({ dryRun: call.flags.dryRun, signal: call.signal });
    const [end, archive, expire] = done.dryRun
      ? ["Would end", "Would archive", "Would expire"]
      : ["Ended", "Archived", "Expired"];
    await call.out.result(
      done,
      [
        `${end} ${counted(done.sessionsEnded, "idle session")}`,
        `${archive} ${showCounts(done.archived)}`,
        `${expire} ${showCounts(done.expired)}`,
      ].join("\n"),
    );
  },
});
