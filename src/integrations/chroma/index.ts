import type { Embedder } from "../../core/contracts.ts";
import { asIngatError, IngatError } from "../../core/errors.ts";
import { digest } from "../../core/ids.ts";
import { canonicalJson, type JsonObject } from "../../core/json.ts";
import { slices } from "../../core/lists.ts";
import { parse } from "../../core/shapes.ts";
import type { DocumentPassages, FindPassages, KnowledgeBackend } from "../../knowledge/backend.ts";
import { collectionNameShape } from "../../knowledge/document.ts";
import { type ChromaClient, type ChromaCollection, type ChromaMetadata, holding, recordsPerRequest } from "./client.ts";
import { findPassages } from "./find.ts";

export interface ExistingCollection {
  /** From `client.getCollection`. */
  collection: ChromaCollection;
  /** The model that made its vectors. Default: the collection's own embedding function. */
  embedder?: Pick<Embedder, "embed">;
}

export interface ChromaOptions {
  /** Collections that you already have, by the name to search them under. They are never written to. */
  existing?: Record<string, ExistingCollection>;
}

/**
 * Indexes the knowledge base in a ChromaDB server.
 *
 * ```ts
 * const memory = await openMemory({ knowledge: chroma(new ChromaClient({ host, port })) });
 * ```
 */
export function chroma(client: ChromaClient, { existing = {} }: ChromaOptions = {}): KnowledgeBackend {
  if (typeof client?.getOrCreateCollection !== "function") {
    throw new IngatError("invalid_input", 'chroma() takes a ChromaClient from the "chromadb" package.');
  }
  const using = <T>(name: string, work: (collection: ChromaCollection) => Promise<T>) =>
    guarded(
      client
        .getOrCreateCollection({ name, embeddingFunction: null, configuration: { hnsw: { space: "cosine" } } })
        .then(work),
    );

  return {
    name: "chroma",
    existing: new Map(Object.entries(existing).map(([name, each]) => [name, existingFinder(name, each)])),
    add: (location, document, embed) => using(location, (collection) => addMissing(collection, document, embed)),
    prune: (location, document) =>
      using(location, async (collection) => {
        const wanted = new Set(recordsOf(document).map(({ id }) => id));
        const unwanted = (await heldIds(collection, document)).filter((id) => !wanted.has(id));
        for (const ids of slices(unwanted, recordsPerRequest)) await collection.delete({ ids });
      }),
    drop: (name) =>
      guarded(
        client.deleteCollection({ name }).catch((error) => {
          if (error?.name !== "ChromaNotFoundError") throw error;
        }),
      ),
    find: (location, query) =>
      using(location, async (collection) => {
        const found = await findPassages(collection, query, query.vector, holding(tagsOf(query.metadata)));
        return found.map((passage) => ({ ...passage, key: keyOf(passage.key) }));
      }),
  };
}

function guarded<T>(work: Promise<T>): Promise<T> {
  return work.catch((error) => Promise.reject(asIngatError(error, "store_unavailable", "Chroma failed. ")));
}

/** Chroma refuses nested values and some keys, so each pair is stored as a flag named by its hash. */
function tagsOf(metadata: JsonObject): ChromaMetadata {
  return Object.fromEntries(Object.entries(metadata).map((pair) => [`has_${digest(canonicalJson(pair))}`, true]));
}

/** Chroma cannot remove a metadata key, so other metadata makes another record. */
function recordsOf({ metadata, passages }: DocumentPassages) {
  const version = digest(canonicalJson(metadata));
  return passages.map((passage) => ({ ...passage, id: `${passage.key}.${version}` }));
}

const keyOf = (id: string) => id.slice(0, id.indexOf("."));

async function heldIds(collection: ChromaCollection, { id }: DocumentPassages): Promise<string[]> {
  const held: string[] = [];
  // A short page is not the last if the server's limit is lower than ours.
  for (;;) {
    const page = { limit: recordsPerRequest, offset: held.length };
    const { ids } = await collection.get({ where: holding({ document: id }), include: [], ...page });
    if (ids.length === 0) return held;
    held.push(...ids);
  }
}

async function addMissing(
  collection: ChromaCollection,
  document: DocumentPassages,
  embed: (texts: string[]) => Promise<Float32Array[]>,
): Promise<void> {
  const held = new Set(await heldIds(collection, document));
  const heldByKey = new Map(Array.from(held, (id) => [keyOf(id), id]));
  const missing = recordsOf(document).filter(({ id }) => !held.has(id));
  const metadata = { document: document.id, ...tagsOf(document.metadata) };
  for (const records of slices(missing, recordsPerRequest)) {
    const vectors = new Map<string, number[] | null | undefined>();
    const reusable = records.flatMap(({ key }) => heldByKey.get(key) ?? []);
    if (reusable.length > 0) {
      const { ids, embeddings } = await collection.get({ ids: reusable, include: ["embeddings"] });
      for (const [i, id] of ids.entries()) vectors.set(keyOf(id), embeddings[i]);
    }
    const fresh = records.filter(({ key }) => !vectors.get(key));
    const made = await embed(fresh.map(({ text }) => text));
    for (const [i, { key }] of fresh.entries()) vectors.set(key, Array.from(made[i] ?? []));
    await collection.add({
      ids: records.map(({ id }) => id),
      documents: records.map(({ text }) => text),
      embeddings: records.map(({ key }) => vectors.get(key) ?? []),
      metadatas: records.map(() => metadata),
    });
  }
}

function existingFinder(name: string, { collection, embedder }: ExistingCollection): FindPassages {
  parse(collectionNameShape, name, `The collection's name "${name}"`);
  const own = collection?.embeddingFunction;
  if (typeof collection?.query !== "function" || !(embedder || own)) {
    throw new IngatError(
      "invalid_input",
      `existing.${name} needs a \`collection\` from client.getCollection, and the \`embedder\` that made its vectors unless it has an embedding function.`,
    );
  }
  const embedQuery = async (texts: string[]) =>
    (
      await (embedder?.embed(texts, { purpose: "query" }) ?? own?.generateForQueries?.(texts) ?? own?.generate(texts))
    )?.[0];

  return async (query) => {
    const vector = await embedQuery([query.text]).catch((error) =>
      Promise.reject(asIngatError(error, "embedder_unavailable", `The embedder of the collection "${name}" failed. `)),
    );
    // Chroma compares only plain values. The engine checks the rest on what comes back.
    const plain = Object.entries(query.metadata).filter(([, value]) => typeof value !== "object");
    return guarded(findPassages(collection, query, vector, holding(Object.fromEntries(plain) as ChromaMetadata)));
  };
}
