import type { EventInput } from "../../core/event.ts";
import { digest } from "../../core/ids.ts";
import { canonicalJson } from "../../core/json.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";

/** How many earlier messages tell one "Yes" from another. Few, so that an edit to a file changes few ids. */
export const lookBack = 2;

interface Thread {
  /** The hashes of its last messages. */
  before: string[];
  /** How many of its next messages may have a refused row among those before them. */
  unsure: number;
  /** How many rows had been refused by its last message. */
  refused: number;
}

/** Gives messages that have no id the same ones each time their file is read. */
export class MessageIds {
  readonly #repeats = new Map<number, number>();
  readonly #threads = new Map<string, Thread>();
  #refused = 0;

  /** Unique in the file: what is said twice gets two ids. */
  numbered(hash: string, within = ""): string {
    // Every message of the file has an entry, and a number takes far less memory than the hash.
    const key = Buffer.from(digest(within, hash), "base64url").readIntBE(0, 6);
    const count = this.#repeats.get(key) ?? 0;
    this.#repeats.set(key, count + 1);
    return digest(hash, String(count));
  }

  /** From the content, not the line, so that mending one row leaves the ids of the others alone. */
  byContent(scope: Scope, event: EventInput): string {
    return this.numbered(hashOf(event), scopeKey(scope));
  }

  /**
   * For a message with no time and no session, whose equal in another file may be another turn. Just after a refused
   * row its place is unsure, so it goes by content. The other id is its `alias`, which finds it when a later import
   * has that row mended, or an earlier one did not have it.
   */
  byPlace(scope: Scope, event: EventInput): { id: string; alias: string; placeId: string } {
    const key = scopeKey(scope) + (event.session ?? "");
    const hash = hashOf(event);
    const thread = this.#threads.get(key) ?? { before: [], unsure: 0, refused: 0 };
    const unsure = thread.refused < this.#refused ? lookBack : thread.unsure;
    this.#threads.set(key, {
      before: [...thread.before, hash].slice(-lookBack),
      unsure: Math.max(0, unsure - 1),
      refused: this.#refused,
    });
    const content = this.numbered(hash, scopeKey(scope));
    const placeId = digest(content, thread.before.join());
    return unsure > 0 ? { id: content, alias: placeId, placeId } : { id: placeId, alias: content, placeId };
  }

  /** A refused row may have belonged to any thread. */
  noteRefused(): void {
    this.#refused++;
  }
}

function hashOf({ metadata, time, ...content }: EventInput): string {
  return digest(canonicalJson(content), String(time && new Date(time).getTime()));
}
