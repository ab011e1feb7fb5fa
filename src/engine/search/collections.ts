import { type JsonObject, present } from "../../core/json.ts";
import { unique } from "../../core/lists.ts";
import { formatTime } from "../../core/time.ts";
import type { FindPassages, PassageQuery } from "../../knowledge/backend.ts";
import type { Candidate, Ranked } from "../../recall/candidate.ts";
import type { Hit } from "../../recall/hit.ts";
import type { Entry } from "../../recall/record.ts";
import { analyseQuery } from "../../recall/text/analyse.ts";
import { readCollections } from "../../store/collections.ts";
import { type CitedChunk, citedChunksByKey, citedChunksByPk } from "../../store/documents.ts";
import type { CollectionRecord } from "../../store/tables.ts";
import type { BankRef, Engine } from "../engine.ts";
import { embedderMismatch, type Outside, outsideOf, requireCollection } from "../knowledge/collections.ts";
import { chunkEntry } from "../knowledge/indexing.ts";
import { redacted } from "../write/redaction.ts";

/** What chosen collections bring to one ranking. */
export interface Sources {
  /** The built-in collections. */
  scopes: number[];
  /** Passages that a backend found. Their `pk` is negative. */
  external: { entry: Entry; cosine?: number }[];
  /** Turns the candidates of kind `document` into hits, leaving out what has been removed. */
  read(candidates: Candidate[]): Promise<Ranked[]>;
}

interface Passage {
  entry: Omit<Entry, "pk">;
  cosine: number | undefined;
  hit: Hit;
}

/** Enough for the words to have something to reorder. */
const fewestExternal = 30;

export async function openSources(
  ref: BankRef,
  collections: string[],
  request: { query: string; vector: Float32Array | undefined; count: number; metadata?: JsonObject },
): Promise<Sources> {
  if (collections.length === 0) return { scopes: [], external: [], read: async () => [] };
  const { engine } = ref;
  const query: PassageQuery = {
    text: request.query,
    words: analyseQuery(request.query).words.map(({ word }) => word),
    vector: request.vector,
    count: Math.max(request.count, fewestExternal),
    metadata: request.metadata ?? {},
  };
  const stored = await readCollections(engine.store.db, ref.bank, collections);
  const builtIn = new Map(stored.filter((row) => row.location === null).map((row) => [row.scopePk, row.name]));

  async function passagesOf(name: string): Promise<Passage[]> {
    const row = stored.find((each) => each.name === name);
    const find = row ? undefined : engine.knowledge?.existing.get(name);
    if (find) return existingPassages(engine, name, find, query);
    const collection = row ?? (await requireCollection(ref, name));
    const outside = outsideOf(engine, collection);
    return outside ? ownPassages(engine, collection, outside, query) : [];
  }
  const external = (await Promise.all(unique(collections).map(passagesOf))).flat();

  return {
    scopes: [...builtIn.keys()],
    external: external.map(({ entry, cosine }, i) => ({ entry: { ...entry, pk: -1 - i }, cosine })),
    async read(candidates) {
      const hits = new Map(external.map(({ hit }, i) => [-1 - i, hit]));
      const pks = candidates.map(({ pk }) => pk).filter((pk) => pk > 0);
      for (const chunk of await citedChunksByPk(engine.store.db, [...builtIn.keys()], pks)) {
        hits.set(chunk.pk, chunkHit(builtIn.get(chunk.scopePk), chunk));
      }
      return candidates.flatMap((candidate) => {
        const { pk, score, similarity } = candidate;
        const hit = hits.get(pk);
        return hit
          ? { hit: { ...hit, score, ...present({ similarity }) }, pk, quotes: [], sequence: 0, candidate }
          : [];
      });
    },
  };
}

function chunkHit(collection: string | undefined, chunk: CitedChunk): Hit {
  return {
    kind: "document",
    id: chunk.id,
    scope: {},
    text: chunk.text,
    time: formatTime(chunk.updatedAt),
    score: 0,
    metadata: chunk.metadata,
    ...present({ collection, title: chunk.title, heading: chunk.heading || undefined }),
  };
}

/** The store has the last word, so a passage that was replaced or removed is never returned. */
async function ownPassages(
  engine: Engine,
  collection: CollectionRecord,
  { backend, location }: Outside,
  query: PassageQuery,
): Promise<Passage[]> {
  const mismatch = query.vector && embedderMismatch(engine, collection);
  if (mismatch) throw mismatch;
  const cosines = new Map((await backend.find(location, query)).map(({ key, cosine }) => [key, cosine]));
  const chunks = await citedChunksByKey(engine.store.db, collection.scopePk, [...cosines.keys()]);
  return chunks.map((chunk) => ({
    entry: chunkEntry(chunk, chunk),
    cosine: cosines.get(chunk.key),
    hit: chunkHit(collection.name, chunk),
  }));
}

/** Their age is unknown, so they are as of now. They are redacted here, on their way to a reranker or a prompt. */
async function existingPassages(
  engine: Engine,
  name: string,
  find: FindPassages,
  query: PassageQuery,
): Promise<Passage[]> {
  const now = engine.clock.now();
  const external: Passage[] = [];
  for (const { key, cosine, ...content } of await find(query)) {
    const { text, metadata } = await redacted(engine, content);
    external.push({
      entry: { kind: "document", text, time: now, metadata },
      cosine,
      hit: { kind: "document", id: key, scope: {}, text, time: formatTime(now), score: 0, metadata, collection: name },
    });
  }
  return external;
}
