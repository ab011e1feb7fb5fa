import { withRoom } from "./arrays.ts";
import { entryOf, Postings } from "./postings.ts";
import { field, kindBits } from "./record.ts";
import { countMask, languageBit } from "./text/analyse.ts";
import { trait } from "./text/traits.ts";
import type { Arena } from "./vectors/arena.ts";
import { VectorRows } from "./vectors/rows.ts";
import { substanceOf } from "./weights.ts";

/** Entry 0 holds nothing and is its own neighbour, so the ends of a session need no test. */
export const noEntry = 0;

const bytesPerEntry = 134;
const bytesPerThread = 150;
const fixedBytes = 4000;

/** One scope's entries in memory, a column for each thing that ranking reads. Entries are numbered in the order they were added. */
export class ScopeIndex {
  readonly postings = new Postings();
  /** A row for each window of each text. */
  readonly vectors: VectorRows | undefined;
  /** A row for each of a user's statements, and for a fact's cues. */
  readonly statements: VectorRows | undefined;
  /** A bit for each language that some entry is in. */
  languages = 0;
  /** By entry, for entries that came with their cosines instead of vectors. */
  givenCosines: number[] | undefined;
  /** The next entry's number. Removed entries keep theirs. */
  size = 1;
  /** The version of the newest entry loaded. */
  version = 0;
  /** The sum of `length` over the entries present. */
  totalLength = 0;
  /** No entry expires before this. */
  firstExpiry = Number.POSITIVE_INFINITY;

  /** 1 shifted left by the entry's kind; 0 once it is removed. */
  kindBit = new Int32Array(1);
  entryPk = new Float64Array(1);
  sourcePk = new Float64Array(1);
  time = new Float64Array(1);
  expiresAt = new Float64Array(1);
  speaker = new Int32Array(1);
  traits = new Uint8Array(1);
  words = new Int32Array(1);
  /** In terms. */
  length = new Float32Array(1);
  substance = new Float32Array(1);
  weight = new Float32Array(1);
  previous = new Int32Array(1);
  next = new Int32Array(1);

  #thread = new Float64Array(1);
  #position = new Float64Array(1);
  readonly #numbers = new Map<number, number>();
  /** Each session's entries, in order of position. */
  readonly #threads = new Map<number, number[]>();

  constructor(arena: Arena | undefined) {
    this.vectors = arena && new VectorRows(arena);
    this.statements = arena && new VectorRows(arena);
  }

  get entries(): number {
    return this.#numbers.size;
  }

  get bytes(): number {
    const columns = this.kindBit.length * bytesPerEntry + this.#threads.size * bytesPerThread;
    return fixedBytes + columns + this.postings.bytes + (this.vectors?.bytes ?? 0) + (this.statements?.bytes ?? 0);
  }

  /** Adds the record that starts at `at`, in place of the entry's earlier one. Returns its number. */
  add(entryPk: number, records: DataView, at: number): number {
    this.remove(entryPk);
    const entry = this.size++;
    this.reserve(0);
    this.#numbers.set(entryPk, entry);
    this.entryPk[entry] = entryPk;
    this.kindBit[entry] = 1 << records.getUint8(at + field.kind);
    this.sourcePk[entry] = records.getFloat64(at + field.sourcePk, true);
    this.time[entry] = records.getFloat64(at + field.time, true);
    this.expiresAt[entry] = records.getFloat64(at + field.expiresAt, true);
    this.firstExpiry = Math.min(this.firstExpiry, this.expiresAt[entry]);
    this.speaker[entry] = records.getInt32(at + field.speaker, true);
    const generated = records.getUint8(at + field.generated) === 1;
    const isOwnTurn = this.kindBit[entry] === kindBits.event && !generated;
    this.traits[entry] = records.getUint8(at + field.traits) & (isOwnTurn ? 0xff : ~(trait.states | trait.instructs));
    this.languages |= languageBit(records.getUint32(at + field.analyser, true));
    this.weight[entry] = records.getFloat32(at + field.weight, true);
    this.length[entry] = this.#addPostings(entry, records, at);
    this.totalLength += this.length[entry];
    this.#thread[entry] = records.getFloat64(at + field.thread, true);
    this.#position[entry] = records.getUint32(at + field.position, true);
    this.words[entry] = records.getUint32(at + field.words, true);
    this.substance[entry] = substanceOf({
      inConversation: this.#thread[entry] !== 0,
      generated,
      hasSpeaker: this.speaker[entry] !== 0,
      words: this.words[entry],
      traits: this.traits[entry],
    });
    this.#link(entry);
    return entry;
  }

  /** Adds the entry's stored vectors, which lie between two offsets. */
  addVectors(entry: number, codes: DataView, start: number, end: number): void {
    if (!this.vectors) return;
    for (let at = start; at < end; at += 4 + this.vectors.arena.dimensions) {
      (codes.getFloat32(at, true) < 0 ? this.statements : this.vectors)?.add(entry, codes, at);
    }
  }

  /** Gives its vectors' memory back to the arena. */
  release(): void {
    this.vectors?.release();
    this.statements?.release();
  }

  remove(entryPk: number): void {
    const entry = this.#numbers.get(entryPk);
    if (entry === undefined) return;
    this.#numbers.delete(entryPk);
    this.kindBit[entry] = 0;
    this.totalLength -= this.length[entry] as number;
    const thread = this.#threads.get(this.#thread[entry] as number);
    thread?.splice(thread.lastIndexOf(entry, this.#placeIn(thread, entry)), 1);
    this.#join(this.previous[entry] as number, this.next[entry] as number);
  }

  /** The speakers whose name has this facet, judging by the latest turns that have it. */
  speakersWith(facet: number): number[] {
    const entries = Array.from(this.postings.of(facet).subarray(-50), entryOf);
    return entries.filter((entry) => this.kindBit[entry]).map((entry) => this.speaker[entry] as number);
  }

  /** Makes room for this many more entries. */
  reserve(entries: number): void {
    const size = this.size + entries;
    if (size <= this.kindBit.length) return;
    this.kindBit = withRoom(this.kindBit, size);
    this.entryPk = withRoom(this.entryPk, size);
    this.sourcePk = withRoom(this.sourcePk, size);
    this.time = withRoom(this.time, size);
    this.expiresAt = withRoom(this.expiresAt, size);
    this.speaker = withRoom(this.speaker, size);
    this.traits = withRoom(this.traits, size);
    this.length = withRoom(this.length, size);
    this.words = withRoom(this.words, size);
    this.substance = withRoom(this.substance, size);
    this.weight = withRoom(this.weight, size);
    this.previous = withRoom(this.previous, size);
    this.next = withRoom(this.next, size);
    this.#thread = withRoom(this.#thread, size);
    this.#position = withRoom(this.#position, size);
  }

  /** Returns the entry's length in terms. */
  #addPostings(entry: number, records: DataView, at: number): number {
    const facetCount = records.getUint32(at + field.facetCount, true);
    const termCount = records.getUint32(at + field.termCount, true);
    const terms = at + field.facets + 4 * facetCount;
    for (let facet = at + field.facets; facet < terms; facet += 4) {
      this.postings.add(records.getInt32(facet, true), entry, 1);
    }
    let length = 0;
    for (let i = 0; i < termCount; i++) {
      const tally = records.getUint8(terms + 4 * termCount + i);
      this.postings.add(records.getInt32(terms + 4 * i, true), entry, tally);
      length += tally & countMask;
    }
    return length;
  }

  #link(entry: number): void {
    const key = this.#thread[entry] as number;
    if (key === 0) return;
    const thread = this.#threads.get(key) ?? [];
    this.#threads.set(key, thread);
    const place = this.#placeIn(thread, entry);
    this.#join(thread[place - 1] ?? noEntry, entry);
    this.#join(entry, thread[place] ?? noEntry);
    if (place === thread.length) thread.push(entry);
    else thread.splice(place, 0, entry);
  }

  /** The index just past every entry whose position is not after this one's. */
  #placeIn(thread: number[], entry: number): number {
    const position = this.#position[entry] as number;
    let low = 0;
    for (let high = thread.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.#position[thread[middle] as number] as number) <= position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #join(before: number, after: number): void {
    if (before !== noEntry) this.next[before] = after;
    if (after !== noEntry) this.previous[after] = before;
  }
}

/** One search's working columns for one index, by entry. */
export interface ScoreBuffers {
  index: ScopeIndex;
  marks: Uint8Array;
  /** BM25, with the words of neighbouring turns. */
  keyword: Float32Array;
  /** A bit for each of the query's words that the entry itself holds. */
  held: Int32Array;
  cosine: Float32Array;
  /** The cosine of its nearest statement. Only a context fills this. */
  statement: Float32Array;
  /** What it gains from the dates that the query names. */
  date: Float32Array;
  /** One word's frequency while it is scored, and the entries where that is not zero. */
  frequency: Float32Array;
  touched: Int32Array;
}

// Ranking never awaits, so one buffer serves every search, and none allocates by the size of its scope.
let buffer = new Uint8Array(0);
const bufferBytesPerEntry = 32;

/** Zeroed buffers for each index, valid until the next call. */
export function blankBuffers(indexes: readonly ScopeIndex[]): ScoreBuffers[] {
  const bytes = indexes.reduce((sum, index) => sum + index.size * bufferBytesPerEntry, 0);
  buffer = withRoom(buffer, bytes).fill(0, 0, bytes);
  let at = 0;
  return indexes.map((index) => {
    const column = <T>(Column: new (buffer: ArrayBuffer, at: number, length: number) => T) => {
      at += index.size * 4;
      return new Column(buffer.buffer, at - index.size * 4, index.size);
    };
    return {
      index,
      marks: column<Uint8Array>(Uint8Array),
      keyword: column<Float32Array>(Float32Array),
      held: column<Int32Array>(Int32Array),
      cosine: column<Float32Array>(Float32Array),
      statement: column<Float32Array>(Float32Array),
      date: column<Float32Array>(Float32Array),
      frequency: column<Float32Array>(Float32Array),
      touched: column<Int32Array>(Int32Array),
    };
  });
}
