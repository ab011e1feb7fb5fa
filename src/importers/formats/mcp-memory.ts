import type { JsonObject } from "../../core/json.ts";
import { entityFields } from "../../core/kinds.ts";
import { entityTypeShape, selfEntity } from "../../core/memory.ts";
import { nameShape, parse } from "../../core/shapes.ts";
import { refusal } from "../reading/fields.ts";
import { textIn, textsIn } from "../reading/loose.ts";
import type { Finding, ImportedMemory } from "../reading/types.ts";

/** A line of the MCP memory server's `memory.jsonl`, or an item of what its `read_graph` returns. */
export const isGraphRow = (row: JsonObject) =>
  ("name" in row && "entityType" in row) || ("from" in row && "to" in row && "relationType" in row);

/** The server's own prompt has the model call the user this. */
const isUser = (name: string) => /^(default_)?user$/i.test(name);
const entityNamed = (name: string) => (isUser(name) ? selfEntity : name);

/** An entity keeps its name and type, and each observation is a fact. A relation is an attribute that names its other end. */
export function graphFindings(row: JsonObject): Finding[] {
  const memories = "relationType" in row ? relation(row) : entity(row);
  return memories.map((memory) => ({ format: "mcp-memory", memory }));
}

function entity(row: JsonObject): ImportedMemory[] {
  const name = textIn(row.name)?.trim();
  if (!name) throw refusal("The entity has no name.");
  const given = textIn(row.entityType) ?? "other";
  const type = entityTypeShape.safeParse(given.toLowerCase()).data;
  const facts = textsIn(row.observations).map(
    (text): ImportedMemory => ({ value: `${isUser(name) ? "The user" : name}: ${text.trim()}` }),
  );
  if (isUser(name)) return facts;
  // A type that we have no name for is kept as an attribute.
  const kind = type ? { field: entityFields.type, value: type } : { field: "kind", value: given };
  return [named(name), { entity: name, ...kind }, ...facts];
}

function relation(row: JsonObject): ImportedMemory[] {
  const [from, to, type] = [row.from, row.to, row.relationType].map((value) => textIn(value)?.trim());
  if (!from || !to || !type) throw refusal("A relation needs from, to and relationType.");
  const field = type.toLowerCase().replace(/^@+|\s+/g, "_");
  const link: ImportedMemory = {
    entity: entityNamed(from),
    field,
    op: "add",
    value: [isUser(to) ? "User" : to],
  };
  // The server lets a relation name an entity that it does not hold.
  return isUser(from) ? [link] : [named(from), link];
}

function named(name: string): ImportedMemory {
  parse(nameShape, name, "The entity's name");
  const names = [...new Set([name, name.replaceAll("_", " ")])];
  return { entity: entityNamed(name), field: entityFields.names, op: "add", value: names };
}
