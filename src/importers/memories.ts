import { digest } from "../core/ids.ts";
import { canonicalJson, present } from "../core/json.ts";
import { selfEntity } from "../core/memory.ts";
import { scopeKey } from "../core/scope.ts";
import type { Destination, MemoryPiece } from "./reading/types.ts";

/** Writes memories as an export would hold them. Their ids come from what they say, so a second import adds nothing. */
export class MemoryRecords {
  readonly #destination: Destination;
  readonly #subjects = new Map<string, string>();

  constructor(destination: Destination) {
    this.#destination = destination;
  }

  async recordOf(piece: MemoryPiece): Promise<object> {
    const { entity, field, value, op = "set", time = new Date().toISOString() } = piece.memory;
    const said = canonicalJson(value);
    const subject = entity && (await this.#subjectOf(piece, entity));
    const claim = { id: digest(entity ?? "", said), op, fragment: value, time, ordinal: 0 };
    return {
      record: "memory",
      scope: piece.scope,
      id: digest(scopeKey(piece.scope), subject ?? "", field ?? said),
      kind: entity ? "entity" : "fact",
      ...present({ subject, field }),
      createdAt: time,
      updatedAt: time,
      revisions: [{ ...claim, author: { type: "import" }, createdAt: time }],
    };
  }

  /** The entity that already bears the name, or else a new one. */
  async #subjectOf({ scope }: MemoryPiece, name: string): Promise<string> {
    if (name === selfEntity) return name;
    const key = digest(scopeKey(scope), name);
    const subject =
      this.#subjects.get(key) ??
      (await this.#destination.findEntity(scope, name)) ??
      (await this.#destination.findEntity(scope, name.replaceAll("_", " "))) ??
      key;
    this.#subjects.set(key, subject);
    return subject;
  }
}
