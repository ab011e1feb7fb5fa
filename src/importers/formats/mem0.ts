import { digest } from "../../core/ids.ts";
import { plainText, present } from "../../core/json.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import type { Dates } from "../reading/dates.ts";
import { aliases, type Fields, fromJsonText, refusal } from "../reading/fields.ts";

/** One of mem0's memories as a fact. Once its text has changed there, importing it again adds a revision. */
export function factOf(fields: Fields, scope: Scope, dates: Dates, line: number): object {
  const text = fields.take(aliases.memory);
  if (typeof text !== "string" || !text.trim()) throw refusal("The memory must be text, and not empty.");
  const id = fields.name(aliases.id);
  const created = dates.read(fields.take(aliases.time), line);
  const updated = dates.read(fields.take(aliases.updated), line) ?? created;
  const expiresAt = dates.read(fields.take(aliases.expires), line);
  const topics = [fromJsonText(fields.take(aliases.topics)) ?? []].flat().map(plainText);
  // These describe mem0's own index.
  for (const name of ["hash", "score", "structuredattributes"]) fields.take([name]);
  const time = updated ?? new Date().toISOString();
  return {
    record: "memory",
    scope,
    id: digest(scopeKey(scope), id ?? text),
    kind: "fact",
    topics,
    metadata: fields.metadata(),
    createdAt: created ?? time,
    updatedAt: time,
    ...present({ expiresAt }),
    revisions: [
      {
        id: digest(text, String(updated && Date.parse(updated))),
        op: "set",
        fragment: text,
        time,
        ordinal: 0,
        author: { type: "import" },
        labels: id === undefined ? {} : { mem0_id: id },
        createdAt: time,
      },
    ],
  };
}
