import { IngatError } from "../../core/errors.ts";
import { isJsonObject } from "../../core/json.ts";
import { type Scope, scopeContains, scopeKey } from "../../core/scope.ts";
import { refusal } from "../reading/fields.ts";
import type { Piece, Settings } from "../reading/types.ts";

function isHeader(value: unknown): boolean {
  return isJsonObject(value) && value.record === "header" && value.format === "ingat";
}

/** An export that lost its header must not be read as messages. */
export function isExported(value: unknown): boolean {
  return isHeader(value) || (isJsonObject(value) && typeof value.record === "string" && isJsonObject(value.scope));
}

/** Passes on the records of one export or of several in a row, and checks that each is whole. */
export class ExportCheck {
  readonly #scope: Scope | undefined;
  readonly #version: number | undefined;
  /** The records since the header. 0 outside an export. */
  #count = 0;
  #lastLine = 0;

  constructor({ scope }: Settings, version: number | undefined) {
    this.#version = version;
    this.#scope = scope;
  }

  *take(row: { line: number } & ({ value: unknown } | { problem: string })): Generator<Piece> {
    const { line } = row;
    if ("problem" in row) throw refusal(`Line ${line}: the export is cut off or damaged. ${row.problem}`);
    const record = isJsonObject(row.value) ? row.value : {};
    if (isHeader(record)) {
      this.finish();
      if (this.#version === undefined) throw refusal("This is an export. Read it with `ingat import`.");
      if (!Number.isInteger(record.version) || Number(record.version) < 1 || Number(record.version) > this.#version) {
        const message = `The export has version ${JSON.stringify(record.version)}, and this release reads up to version ${this.#version}.`;
        throw new IngatError("store_version", message);
      }
    } else if (this.#count === 0) throw refusal(`Line ${line} is outside the export, which starts with its header.`);
    this.#lastLine = line;
    if (record.record === "end") {
      if (record.records !== this.#count) {
        throw refusal(
          `Line ${line}: the export should have ${JSON.stringify(record.records)} records, and has ${this.#count}.`,
        );
      }
      this.#count = 0;
      return;
    }
    this.#count++;
    if (this.#scope && isJsonObject(record.scope) && !scopeContains(record.scope as Scope, this.#scope)) {
      const other = scopeKey(record.scope as Scope);
      throw refusal(`Line ${line} is of the scope ${other}. An export keeps its own scopes, so leave out --scope.`);
    }
    yield { line, format: "ingat", record: row.value };
  }

  finish(): void {
    if (this.#count > 0)
      throw refusal(`The export is cut off: it stops at line ${this.#lastLine}, with no end record.`);
  }
}
