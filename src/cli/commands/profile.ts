import type { JsonObject } from "../../core/json.ts";
import { defineCommand, defineSubcommand } from "../command.ts";
import { flag, usageError } from "../flags.ts";

const rowsOf = (profile: string, values: unknown) =>
  Object.entries(values as JsonObject).map(([field, value]) => ({ profile, field, value }));

const set = defineSubcommand("Set or clear fields", {
  args: "<id> [field=value...]",
  about: "A value is read as its field's type, and an empty one clears it. With no fields, it reads a JSON object.",
  flags: { scope: flag.scope(), time: flag.text("time", "When it was said, in ISO 8601 (default: now)") },
  examples: [
    "ingat profile set user-profile city=Lyon age=34 languages=French,English --scope user_id=ana",
    "ingat profile set user-profile --scope user_id=ana < ana.json",
  ],
  async run(call) {
    const scope = call.scope();
    const [id = "", ...assignments] = call.args;
    const { parseJson, readPipedFile, readWords } = await import("../input.ts");
    const { readAssignments } = await import("../assignments.ts");
    const piped =
      assignments.length === 0 && (await readWords({ ...call, args: [] }, "field=value pairs or JSON", readPipedFile));
    const { memory } = await call.open({ ifMissing: "create" });
    const config = (await memory.config()).profiles[id];
    if (!config?.schema) throw usageError(`The bank has no profile "${id}". Schemas come from --config.`);
    const values = piped ? parseJson(piped, "The input") : readAssignments(id, config.schema, assignments);
    const profile = await memory.scope(scope).setProfile(id, values as JsonObject, { time: call.flags.time });
    await call.out.result(profile, rowsOf(id, profile));
  },
});

export const command = defineCommand({
  args: "[id]",
  about: "With no id, it reads every profile.",
  flags: { scope: flag.scope(), asOf: flag.text("time", "As it was at this time, in ISO 8601") },
  subcommands: { set },
  examples: [
    "ingat profile --scope user_id=ana",
    "ingat profile user-profile --as-of 2026-03-01 --scope user_id=ana --json",
  ],
  async run(call) {
    const scope = call.scope();
    const [id] = call.args;
    const { asOf } = call.flags;
    const scoped = (await call.open({ ifMissing: "empty" })).memory.scope(scope);
    const profiles = id ? { [id]: await scoped.profile(id, { asOf }) } : await scoped.profiles({ asOf });
    const rows = Object.entries(profiles).flatMap(([name, values]) => rowsOf(name, values));
    await call.out.result(id ? profiles[id] : profiles, rows);
    if (rows.length === 0 && !call.out.json) call.out.note("Nothing is known yet.");
  },
});
