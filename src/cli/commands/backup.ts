import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";

export const command = defineCommand({
  args: "<file>",
  about: "The copy is a store of its own: to restore it, point --store at it. No file is overwritten.",
  examples: ['ingat backup "backups/$(date +%F).db"'],
  async run(call) {
    const { settings, out, signal } = call;
    const [path = ""] = call.args;
    if (call.storeKind === "postgres") {
      const schema = settings.postgresSchema ?? "ingat";
      throw usageError(`For PostgreSQL, use \`pg_dump --format=custom --schema=${schema}\`, or \`ingat export\`.`);
    }
    if (call.storeKind === "memory") throw usageError("A store in memory has nothing to back up.");
    // Opening it refuses a file that is missing or is not a store.
    await call.openStore("refuse");
    const { backUp } = await import("../../store/sqlite/backup.ts");
    const bytes = await backUp(settings.store, path, { signal, onProgress: (progress) => out.progress(progress) });
    await out.result({ path, bytes }, `Copied the store to ${path} (${(bytes / 1e6).toFixed(1)} MB).`);
  },
});
