import {
  BaseStore,
  type ListNamespacesOperation,
  type MatchCondition,
  type Operation,
  type OperationResults,
  type PutOperation,
  type SearchOperation,
} from "@langchain/langgraph-checkpoint";
import { z } from "zod";
import type { Memory } from "../../api/handles/memory.ts";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import type { OutputOf } from "../../api/transport.ts";
import { asIngatError, IngatError } from "../../core/errors.ts";
import { limits } from "../../core/limits.ts";
import { type Scope, scopeShape } from "../../core/scope.ts";
import { jsonShape, nameShape, parse } from "../../core/shapes.ts";
import { sharedItemsScope } from "../../core/shared-items.ts";
import { type Duration, durationShape } from "../../core/time.ts";
import { textAt } from "./fields.ts";
import { byPatterns, inOneScope, keyIn, type Placement } from "./placement.ts";

type FoundItem = OutputOf<"values.search">[number];

export interface IngatStoreOptions {
  /**
   * Whose items are whose. With `[["memories", "{user_id}"]]`, everything under
   * `["memories", "ana"]` lives in the scope `{ user_id: "ana" }`. `"*"` stands for any label. The first match wins.
   */
  namespaces?: string[][];
  /**
   * The scope of the items that no pattern claims. In the default one, `{ langgraph: "shared" }`, erasing a person
   * erases the items whose namespace names them.
   */
  shared?: Scope;
  /** The fields that a query is matched against, unless `put` names others. Default: the whole value. */
  index?: string[] | false;
  /** Each `put` expires this long afterwards. Default: never. */
  ttl?: Duration;
}

const patternShape = z
  .array(nameShape)
  .refine((labels) => labels.some(keyIn), 'a pattern needs a label in braces, such as ["memories", "{user_id}"]');

const optionsShape = z.strictObject({
  namespaces: z.array(patternShape).optional(),
  shared: scopeShape.optional(),
  index: z.union([z.array(z.string()), z.literal(false)]).optional(),
  ttl: durationShape.optional(),
});

/**
 * LangGraph's long-term store, with search by meaning. Given one scope, it keeps every item there.
 *
 * ```ts
 * const store = new IngatStore(memory, { namespaces: [["memories", "{user_id}"]] });
 * const graph = builder.compile({ store });
 * ```
 */
export class IngatStore extends BaseStore {
  readonly #placement: Placement;
  readonly #options: IngatStoreOptions;
  readonly #report: Memory["report"];

  constructor(memory: Memory | ScopedMemory, options: IngatStoreOptions = {}) {
    super();
    this.#options = parse(optionsShape, options, "IngatStore");
    this.#report = memory.report;
    const { namespaces, shared } = this.#options;
    if (!("values" in memory)) this.#placement = byPatterns(memory, namespaces ?? [], shared ?? sharedItemsScope);
    else if (!namespaces && !shared) this.#placement = inOneScope(memory);
    else throw new IngatError("invalid_input", "`namespaces` and `shared` need the whole memory, not one scope of it.");
  }

  /** As in LangGraph's own stores, a batch's reads see none of its writes. A failure rejects: a miss would be a lie. */
  async batch<Operations extends Operation[]>(operations: Operations): Promise<OperationResults<Operations>> {
    try {
      const results = await Promise.all(operations.map((each) => ("value" in each ? null : this.#read(each))));
      for (const each of operations) if ("value" in each) await this.#write(each);
      return results as OperationResults<Operations>;
    } catch (error) {
      this.#report(asIngatError(error));
      throw error;
    }
  }

  async #read(operation: Operation): Promise<unknown> {
    if ("namespacePrefix" in operation) return this.#search(operation);
    if (!("key" in operation)) return this.#namespaces(operation);
    const { namespace, key } = operation;
    const item = await this.#placement.of(namespace).values.get(key, { namespace });
    return item && withDates(item);
  }

  async #write({ namespace, key, value, index = this.#options.index }: PutOperation): Promise<unknown> {
    const { values } = this.#placement.of(namespace);
    if (value === null) return values.delete(key, { namespace });
    const text = index ? textAt(parse(jsonShape, value, "The value"), index) : (index ?? undefined);
    return values.put(key, value, { namespace, text, ttl: this.#options.ttl });
  }

  async #search({ namespacePrefix: prefix, filter, query, limit = 10, offset = 0 }: SearchOperation) {
    const scopes = await this.#placement.under(prefix);
    // Among several scopes, any one may hold all that comes before the page.
    const skipped = scopes.length === 1 ? offset : 0;
    const wanted = offset + limit - skipped;
    const found: FoundItem[] = [];
    for (const { values } of scopes) {
      for (let read = 0; read < wanted; read += limits.pageSize) {
        const size = Math.min(limits.pageSize, wanted - read);
        const page = await values.search({ prefix, filter, query, limit: size, offset: skipped + read });
        found.push(...page);
        if (page.length < size) break;
      }
    }
    if (scopes.length > 1) found.sort(inStoredOrder);
    return found.slice(offset - skipped, wanted).map(withDates);
  }

  async #namespaces({ matchConditions = [], maxDepth, limit = 100, offset = 0 }: ListNamespacesOperation) {
    const path = matchConditions.find(({ matchType }) => matchType === "prefix")?.path ?? [];
    const prefix = path.includes("*") ? path.slice(0, path.indexOf("*")) : path;
    const distinct = new Map<string, string[]>();
    for (const { values } of await this.#placement.under(prefix)) {
      for (const namespace of await values.namespaces({ prefix })) {
        const cut = namespace.slice(0, maxDepth);
        if (matchConditions.every((condition) => meets(namespace, condition))) distinct.set(JSON.stringify(cut), cut);
      }
    }
    return [...distinct.values()].sort((a, b) => a.join(":").localeCompare(b.join(":"))).slice(offset, offset + limit);
  }
}

function withDates({ createdAt, updatedAt, expiresAt, ...item }: FoundItem) {
  return { ...item, createdAt: new Date(createdAt), updatedAt: new Date(updatedAt) };
}

/** The order that one scope gives. A namespace is in one scope, and sorting is stable, so its items keep theirs. */
function inStoredOrder(a: FoundItem, b: FoundItem): number {
  const bytes = ({ namespace }: FoundItem) => Buffer.from(JSON.stringify(namespace));
  return (b.score ?? -2) - (a.score ?? -2) || (a.score === undefined ? Buffer.compare(bytes(a), bytes(b)) : 0);
}

function meets(namespace: string[], { matchType, path }: MatchCondition): boolean {
  const start = matchType === "prefix" ? 0 : namespace.length - path.length;
  return path.length <= namespace.length && path.every((label, i) => label === "*" || label === namespace[start + i]);
}
