import { digest } from "../core/ids.ts";
import { canonicalJson, present } from "../core/json.ts";
import { type Scope, scopeKey } from "../core/scope.ts";
import type { ImportedMemory } from "./reading/types.ts";

/** As an export would hold it. Its ids come from what it says, so importing it again adds nothing. */
export function memoryRecord(memory: ImportedMemory, scope: Scope): object {
  const { kind, subject, field, value, op = "set", time = new Date().toISOString() } = memory;
  const said = canonicalJson(value);
  return {
    record: "memory",
    scope,
    id: digest(scopeKey(scope), subject ?? "", field ?? said),
    kind,
    ...present({ subject, field }),
    createdAt: time,
    updatedAt: time,
    revisions: [
      { id: digest(said), op, fragment: value, time, ordinal: 0, author: { type: "import" }, createdAt: time },
    ],
  };
}
