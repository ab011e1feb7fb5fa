import type { Scope } from "../../core/scope.ts";
import type { Page } from "../../core/shapes.ts";
import type { Added } from "../../engine/knowledge/add.ts";
import type { CollectionInfo } from "../../engine/knowledge/collections.ts";
import type { DocumentInfo, DocumentInput } from "../../knowledge/document.ts";
import type { Hit } from "../../recall/hit.ts";
import type { Call, OptionsOf } from "../transport.ts";

/** A bank's collections of documents. */
export class Knowledge {
  readonly #call: Call;

  constructor(call: Call) {
    this.#call = call;
  }

  /** Makes the collection if it is new. A document with a known id is replaced, and only what changed is embedded. */
  add(
    collection: string,
    documents: DocumentInput | DocumentInput[],
    options?: OptionsOf<"knowledge.add", "collection" | "documents">,
  ): Promise<Added[]> {
    return this.#call("knowledge.add", { ...options, collection, documents: [documents].flat() });
  }

  /** Passages, best first, each with its document's id and its heading. */
  search(query: string, options?: OptionsOf<"knowledge.search", "query">): Promise<Hit[]> {
    return this.#call("knowledge.search", { ...options, query });
  }

  get(collection: string, id: string): Promise<DocumentInfo & { text: string }> {
    return this.#call("knowledge.get", { collection, id });
  }

  list(collection: string, options?: OptionsOf<"knowledge.list", "collection">): Promise<Page<DocumentInfo>> {
    return this.#call("knowledge.list", { ...options, collection });
  }

  /** Erases documents, for good. */
  remove(collection: string, ids: string | string[]): Promise<{ documents: number }> {
    return this.#call("knowledge.remove", { collection, ids: [ids].flat() });
  }

  collections(): Promise<CollectionInfo[]> {
    return this.#call("knowledge.collections", {});
  }

  /** Lets keys with a scope limit read a collection: all, or those whose limit has one of these sets of pairs. */
  async share(collection: string, readers: "all" | Scope[]): Promise<void> {
    await this.#call("knowledge.share", { collection, readers });
  }

  /** Erases a collection and its documents, for good. */
  drop(collection: string): Promise<{ documents: number }> {
    return this.#call("knowledge.drop", { collection });
  }

  /** Indexes the stored documents again: to move them into or out of Chroma, or to another embedder there. */
  reindex(collection: string, options?: OptionsOf<"knowledge.reindex", "collection">): Promise<{ documents: number }> {
    return this.#call("knowledge.reindex", { ...options, collection });
  }
}
