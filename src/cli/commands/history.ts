import { defineCommand } from "../command.ts";
import { flag, usageError } from "../flags.ts";
import { showTime } from "../terminal-text.ts";

export const command = defineCommand({
  args: "<id> [field]",
  about: "Give a profile and one of its fields, or a memory's id. Newest first.",
  flags: {
    scope: flag.scope(),
    entity: flag.toggle("Read the arguments as an entity and one of its attributes"),
    limit: flag.count("The most revisions (default: all)"),
  },
  examples: [
    "ingat history user-profile city --scope user_id=ana",
    'ingat history --entity "Maya" employer --scope user_id=ana',
  ],
  async run(call) {
    const scope = call.scope();
    const [id, field] = call.args;
    const { entity, limit } = call.flags;
    if (entity && !field) throw usageError("Give the entity and one of its attributes.");
    const { memory } = await call.open({ ifMissing: "empty" });
    if (!field && Object.hasOwn((await memory.config()).profiles, id ?? ""))
      throw usageError(`Give a field too: ingat history ${id} <field>.`);
    const target = field ? { [entity ? "entity" : "profile"]: id, field } : { memory: id };
    const revisions = await memory.scope(scope).history({ ...target, limit });
    await call.out.result(
      revisions,
      revisions.map(({ time, op, value, author, quotes }) => ({
        when: showTime(time),
        change: op,
        by: author.type === "model" ? author.model : author.type,
        value,
        quote: quotes.flatMap(({ text }) => (text ? `"${text}"` : [])),
      })),
    );
    if (revisions.length === 0 && !call.out.json) call.out.note("It has no revisions.");
  },
});
