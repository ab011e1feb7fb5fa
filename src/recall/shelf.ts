import { withRoom } from "./arrays.ts";
import { Postings, slotOf } from "./postings.ts";
import { field } from "./record.ts";
import { countMask } from "./text/analyse.ts";
import type { Arena } from "./vectors/arena.ts";
import { VectorRows } from "./vectors/rows.ts";
import { substanceOf } from "./weights.ts";

/** Slot 0 holds nothing and is its own neighbour, so the ends of a session need no test. */
export const noSlot = 0;

const bytesPerSlot = 130;
const bytesPerThread = 150;
const fixedBytes = 4000;

/** One scope's entries in memory, a column for each thing that ranking reads. An entry keeps its slot until removed. */
export class Shelf {
  readonly postings = new Postings();
  readonly vectors: VectorRows | undefined;
  /** By slot, for entries that came with their cosines instead of vectors. */
  givenCosines: number[] | undefined;
  /** How many slots are taken, by removed entries too. */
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
  /** In terms. */
  length = new Float32Array(1);
  substance = new Float32Array(1);
  weight = new Float32Array(1);
  previous = new Int32Array(1);
  next = new Int32Array(1);

  #thread = new Float64Array(1);
  #position = new Float64Array(1);
  readonly #slots = new Map<number, number>();
  /** Each session's slots, in order of position. */
  readonly #threads = new Map<number, number[]>();

  constructor(arena: Arena | undefined) {
    this.vectors = arena && new VectorRows(arena);
  }

  get entries(): number {
    return this.#slots.size;
  }

  get bytes(): number {
    const columns = this.kindBit.length * bytesPerSlot + this.#threads.size * bytesPerThread;
    return fixedBytes + columns + this.postings.bytes + (this.vectors?.bytes ?? 0);
  }

  /** Adds the record that starts at `at`, in place of the entry's earlier one. Returns its slot. */
  add(entryPk: number, records: DataView, at: number): number {
    this.remove(entryPk);
    const slot = this.size++;
    this.reserve(0);
    this.#slots.set(entryPk, slot);
    this.entryPk[slot] = entryPk;
    this.kindBit[slot] = 1 << records.getUint8(at + field.kind);
    this.sourcePk[slot] = records.getFloat64(at + field.sourcePk, true);
    this.time[slot] = records.getFloat64(at + field.time, true);
    this.expiresAt[slot] = records.getFloat64(at + field.expiresAt, true);
    this.firstExpiry = Math.min(this.firstExpiry, this.expiresAt[slot]);
    this.speaker[slot] = records.getInt32(at + field.speaker, true);
    this.traits[slot] = records.getUint8(at + field.traits);
    this.weight[slot] = records.getFloat32(at + field.weight, true);
    this.length[slot] = this.#addPostings(slot, records, at);
    this.totalLength += this.length[slot];
    this.#thread[slot] = records.getFloat64(at + field.thread, true);
    this.#position[slot] = records.getUint32(at + field.position, true);
    this.substance[slot] = substanceOf({
      inConversation: this.#thread[slot] !== 0,
      generated: records.getUint8(at + field.generated) === 1,
      hasSpeaker: this.speaker[slot] !== 0,
      words: records.getUint32(at + field.words, true),
      traits: this.traits[slot],
    });
    this.#link(slot);
    return slot;
  }

  remove(entryPk: number): void {
    const slot = this.#slots.get(entryPk);
    if (slot === undefined) return;
    this.#slots.delete(entryPk);
    this.kindBit[slot] = 0;
    this.totalLength -= this.length[slot] as number;
    const thread = this.#threads.get(this.#thread[slot] as number);
    thread?.splice(thread.lastIndexOf(slot, this.#placeIn(thread, slot)), 1);
    this.#join(this.previous[slot] as number, this.next[slot] as number);
  }

  /** The speakers whose name has this facet, judging by the latest turns that have it. */
  speakersWith(facet: number): number[] {
    const slots = Array.from(this.postings.of(facet).subarray(-50), slotOf);
    return slots.filter((slot) => this.kindBit[slot]).map((slot) => this.speaker[slot] as number);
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
    this.substance = withRoom(this.substance, size);
    this.weight = withRoom(this.weight, size);
    this.previous = withRoom(this.previous, size);
    this.next = withRoom(this.next, size);
    this.#thread = withRoom(this.#thread, size);
    this.#position = withRoom(this.#position, size);
  }

  /** Returns the entry's length in terms. */
  #addPostings(slot: number, records: DataView, at: number): number {
    const facetCount = records.getUint32(at + field.facetCount, true);
    const termCount = records.getUint32(at + field.termCount, true);
    const terms = at + field.facets + 4 * facetCount;
    for (let facet = at + field.facets; facet < terms; facet += 4) {
      this.postings.add(records.getInt32(facet, true), slot, 1);
    }
    let length = 0;
    for (let i = 0; i < termCount; i++) {
      const tally = records.getUint8(terms + 4 * termCount + i);
      this.postings.add(records.getInt32(terms + 4 * i, true), slot, tally);
      length += tally & countMask;
    }
    return length;
  }

  #link(slot: number): void {
    const key = this.#thread[slot] as number;
    if (key === 0) return;
    const thread = this.#threads.get(key) ?? [];
    this.#threads.set(key, thread);
    const place = this.#placeIn(thread, slot);
    this.#join(thread[place - 1] ?? noSlot, slot);
    this.#join(slot, thread[place] ?? noSlot);
    if (place === thread.length) thread.push(slot);
    else thread.splice(place, 0, slot);
  }

  /** The index just past every slot whose position is not after this one's. */
  #placeIn(thread: number[], slot: number): number {
    const position = this.#position[slot] as number;
    let low = 0;
    for (let high = thread.length; low < high; ) {
      const middle = (low + high) >> 1;
      if ((this.#position[thread[middle] as number] as number) <= position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  #join(before: number, after: number): void {
    if (before !== noSlot) this.next[before] = after;
    if (after !== noSlot) this.previous[after] = before;
  }
}
