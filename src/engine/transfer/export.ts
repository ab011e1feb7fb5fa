import { z } from "zod";
import { readCursor, toPage } from "../../core/cursor.ts";
import { throwIfAborted } from "../../core/errors.ts";
import { type Scope, scopeContains, scopeKey } from "../../core/scope.ts";
import type { Page } from "../../core/shapes.ts";
import { readCollections } from "../../store/collections.ts";
import { findScope, scopeOf, scopesContaining } from "../../store/scopes.ts";
import type { ScopeView } from "../../store/view.ts";
import { requireBank } from "../banks.ts";
import type { BankRef } from "../engine.ts";
import type { ExportRecord } from "./format.ts";
import { bankParts, collectionParts, copyParts, type Mark, type Part, type Reading, scopeParts } from "./parts.ts";

/** With neither, the whole bank. */
export interface ExportSelection {
  scope?: Scope;
  containing?: Scope;
}

const index = z.int().min(0);
const positionShape = z.object({
  stage: index,
  owner: z.string(),
  part: index,
  after: z.object({ pk: index, key: z.string() }),
  /** How many records came before. */
  count: index,
});
type Position = z.infer<typeof positionShape>;
type Placed = { record: ExportRecord; position: Position };

const start: Mark = { pk: 0, key: "" };
const recordsPerPage = 1000;
const charactersPerPage = 2_000_000;
const scopesPerRead = 100;

export async function exportPage(
  ref: BankRef,
  input: ExportSelection & { cursor?: string },
): Promise<Page<ExportRecord>> {
  const from = readCursor(input.cursor, positionShape) ?? { stage: 0, owner: "", part: 0, after: start, count: 0 };
  const page: Placed[] = [];
  let size = 0;
  for await (const placed of walk(ref, input, from)) {
    page.push(placed);
    if (page.length > recordsPerPage || size > charactersPerPage) break;
    size += JSON.stringify(placed.record).length;
  }
  // Unless it is the end, the last one only shows that more exist.
  const limit = page.length - (page.at(-1)?.record.record === "end" ? 0 : 1);
  return toPage(
    page,
    limit,
    ({ record }) => record,
    ({ position }) => position,
  );
}

async function* walk(ref: BankRef, selection: ExportSelection, from: Position): AsyncGenerator<Placed> {
  const { store, clock } = ref.engine;
  const { scope, containing } = selection;
  const includes = scope
    ? (other: Scope) => scopeKey(other) === scopeKey(scope)
    : containing && ((other: Scope) => scopeContains(other, containing));
  const shared = { bank: await requireBank(ref), now: clock.now(), includes };
  let { count } = from;

  async function* stage<Owner extends { key: string }>(
    stage: number,
    ownersFrom: (key: string) => AsyncIterable<Owner> | Iterable<Owner>,
    parts: Part<Owner>[],
  ): AsyncGenerator<Placed> {
    if (stage < from.stage) return;
    for await (const owner of ownersFrom(stage === from.stage ? from.owner : "")) {
      const resumed = stage === from.stage && owner.key === from.owner;
      for (const [part, read] of parts.entries()) {
        if (resumed && part < from.part) continue;
        for (let after = resumed && part === from.part ? from.after : start; ; ) {
          throwIfAborted(ref.signal);
          const rows = await store.snapshot((db) => read({ ...shared, db }, owner, after));
          if (rows.length === 0) break;
          for (const { record, ...mark } of rows) {
            after = { ...start, ...mark };
            if (record) yield { record, position: { stage, owner: owner.key, part, after, count: ++count } };
          }
        }
      }
    }
  }

  const scopes = (key: string) => scopesFrom({ ...shared, db: store.db }, selection, key);
  async function* collections(key: string) {
    for (const row of includes ? [] : await readCollections(store.db, ref.bank)) {
      if (row.name >= key) yield { ...row, key: row.name };
    }
  }
  yield* stage(0, () => [{ key: "" }], bankParts);
  yield* stage(1, scopes, scopeParts);
  yield* stage(2, scopes, copyParts);
  yield* stage(3, collections, collectionParts);
  yield { record: { record: "end", records: count }, position: from };
}

/** The chosen scopes in key order, from `key` on. The key comes from a cursor, so it cannot add one. */
async function* scopesFrom(
  { db, bank, includes }: Reading,
  selection: ExportSelection,
  key: string,
): AsyncGenerator<ScopeView["scope"]> {
  const resumed = key.startsWith("{") ? key : undefined;
  const firstKey = selection.scope ? scopeKey(selection.scope) : resumed;
  const first = firstKey === undefined ? undefined : await findScope(db, { bank: bank.name, key: firstKey });
  if (first && includes?.(scopeOf(first)) !== false) yield first;
  if (selection.scope) return;
  for (let after = resumed; ; ) {
    const rows = await scopesContaining(db, bank.name, selection.containing ?? {}, { after, limit: scopesPerRead });
    yield* rows;
    if (rows.length < scopesPerRead) return;
    after = rows.at(-1)?.key;
  }
}
