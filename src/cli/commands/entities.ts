import type { Entities } from "../../api/handles/entities.ts";
import type { Entity } from "../../core/entity.ts";
import type { Call } from "../call.ts";
import { defineCommand, defineSubcommand } from "../command.ts";
import { flag, usageError } from "../flags.ts";
import { showValue } from "../terminal-text.ts";

const scopeFlag = { scope: flag.scope() };

const rowOf = ({ id, name, type, aliases, parts, attributes }: Entity) => ({
  id,
  name,
  type,
  aliases,
  merged: parts.map((part) => part.name),
  attributes: Object.entries(attributes)
    .map(([attribute, value]) => `${attribute}: ${showValue(value)}`)
    .join("; "),
});

/** Runs `work` on the scope's entities, and prints the one that it returns. */
async function printEntity(
  call: Pick<Call, "scope" | "open" | "out">,
  work: (entities: Entities) => Promise<Entity>,
  ifMissing: "create" | "refuse" = "refuse",
): Promise<void> {
  const scope = call.scope();
  const { memory } = await call.open({ ifMissing, uses: ["embedder"] });
  const entity = await work(memory.scope(scope).entities);
  await call.out.result(entity, [rowOf(entity)]);
}

function readAttribute(assignment: string): [string, string | null] {
  const [name, text] = assignment.split(/=(.*)/s);
  if (!name || text === undefined) throw usageError(`Expected attribute=value, not "${assignment}".`);
  return [name, text === "" ? null : text];
}

const set = defineSubcommand("Set an entity's attributes or type, or give it an alias", {
  args: "<entity> [attribute=value...]",
  about: "An unknown name makes a new entity. An empty value clears its attribute.",
  flags: {
    ...scopeFlag,
    type: flag.choice("type", ["person", "product", "place", "organization", "other"], "What it is"),
    alias: flag.list("name", "Another name for it"),
  },
  examples: ["ingat entities set Maya occupation=dentist --type person --alias Mai --scope user_id=ana"],
  async run(call) {
    const [entity = "", ...assignments] = call.args;
    const { type, alias: aliases } = call.flags;
    const attributes = Object.fromEntries(assignments.map(readAttribute));
    await printEntity(call, (entities) => entities.set(entity, { type, aliases, attributes }), "create");
  },
});

const rename = defineSubcommand("Give an entity another name", {
  args: "<entity> <name>",
  about: "The old name stays as an alias.",
  flags: scopeFlag,
  examples: ['ingat entities rename "my daughter" Mia --scope user_id=ana'],
  async run(call) {
    const [entity = "", name] = call.args;
    await printEntity(call, (entities) => entities.update(entity, { name }));
  },
});

const unalias = defineSubcommand("Take an alias away from an entity", {
  args: "<alias>",
  flags: scopeFlag,
  examples: ["ingat entities unalias Mai --scope user_id=ana"],
  async run(call) {
    const [alias = ""] = call.args;
    await printEntity(call, async (entities) => {
      const { id, name, aliases } = await entities.get(alias);
      if (!aliases.includes(alias))
        throw usageError(`"${alias}" is not an alias of ${name}. It has: ${aliases.join(", ") || "none"}.`);
      return entities.update(id, { aliases: aliases.filter((other) => other !== alias), expected: { aliases } });
    });
  },
});

const merge = defineSubcommand("Make two entities one", {
  args: "<entity> <into>",
  flags: scopeFlag,
  examples: ['ingat entities merge "Bu Wulan" "Dr Wulan Putri" --scope user_id=ana'],
  async run(call) {
    const [entity = "", into = ""] = call.args;
    await printEntity(call, (entities) => entities.merge(entity, into));
  },
});

const unmerge = defineSubcommand("Part an entity from the one that it was merged into", {
  args: "<entity>",
  flags: scopeFlag,
  examples: ['ingat entities unmerge "Bu Wulan" --scope user_id=ana'],
  async run(call) {
    const [entity = ""] = call.args;
    await printEntity(call, (entities) => entities.unmerge(entity));
  },
});

export const command = defineCommand({
  args: "[part-of-a-name]",
  about: "An entity is named by its id, its name or an alias. The user is `self`.",
  flags: {
    ...scopeFlag,
    limit: flag.count("The most entities (default: all)"),
    after: flag.text("id", "The last entity of the page before"),
  },
  subcommands: { set, rename, unalias, merge, unmerge },
  examples: ["ingat entities --scope user_id=ana", "ingat entities wulan --scope user_id=ana --json"],
  async run(call) {
    const scope = call.scope();
    const [matching] = call.args;
    const { limit, after } = call.flags;
    const { memory } = await call.open({ ifMissing: "empty" });
    const entities = await memory.scope(scope).entities.list({ matching, limit, after });
    await call.out.result(entities, entities.map(rowOf));
    if (entities.length === 0 && !call.out.json) call.out.note("No entity was found.");
  },
});
