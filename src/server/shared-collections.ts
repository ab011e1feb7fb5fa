import type { Runtime } from "../api/open.ts";
import type { OperationName, Request } from "../api/transport.ts";
import { IngatError } from "../core/errors.ts";
import { type Scope, scopeContains } from "../core/scope.ts";
import type { CollectionInfo } from "../engine/knowledge/collections.ts";
import { readersByCollection } from "../store/collection-readers.ts";

// What a key with a scope limit may read of its bank's collections.

export const collectionReads: ReadonlySet<OperationName> = new Set([
  "knowledge.search",
  "knowledge.get",
  "knowledge.list",
  "knowledge.collections",
]);

/** The collections that are shared with `limit`. A `named` one that is closed is refused just as one that is absent. */
export async function requireShared({ engine }: Runtime, bank: string, limit: Scope, named: unknown[]) {
  const shared = [...(await readersByCollection(engine.store.db, bank))]
    .filter(([, readers]) => readers.some((pairs) => scopeContains(limit, pairs)))
    .map(([name]) => name);
  if (shared.length > 0 && named.every((name) => shared.some((each) => each === name))) return shared;
  throw new IngatError(
    "forbidden",
    "A key that is limited to a scope reads only the collections that `knowledge.share` has opened to it.",
  );
}

/** Runs one of `collectionReads` as if the bank had only the shared collections. */
export async function readShared(
  runtime: Runtime,
  limit: Scope,
  name: OperationName,
  request: Request & { input: Record<string, unknown> },
): Promise<unknown> {
  const { bank, input } = request;
  const shared = await requireShared(runtime, bank, limit, [input.collection ?? [], input.collections ?? []].flat());
  if (name === "knowledge.search")
    return runtime.send(name, { ...request, input: { ...input, collections: input.collections ?? shared } });
  const result = await runtime.send(name, request);
  if (name !== "knowledge.collections") return result;
  // The readers name other tenants.
  return (result as CollectionInfo[]).filter(({ name }) => shared.includes(name)).map(({ readers, ...info }) => info);
}
