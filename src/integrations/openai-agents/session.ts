import { z } from "zod";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import type { Session } from "../../api/handles/sessions.ts";
import type { EventInput, StoredEvent } from "../../core/event.ts";
import { canonicalJson } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { groupBy } from "../../core/lists.ts";
import { nameShape, type Page, parse } from "../../core/shapes.ts";
import { defaultTimeoutMs, timeoutShape, tryRead, tryWrite } from "../guard.ts";
import { requireScoped } from "../recall.ts";
import { toEvent, toItem } from "./items.ts";

const optionsShape = z.strictObject({ timeoutMs: timeoutShape.default(defaultTimeoutMs) });

/**
 * The SDK's `Session`: a transcript that is also learned from. To read its items with types, write
 * `new IngatSession<AgentInputItem>(…)`.
 *
 * ```ts
 * await run(agent, "I moved to Lyon.", { session: new IngatSession(ana, "chat-1") });
 * ```
 */
export class IngatSession<Item = never> {
  readonly #memory: ScopedMemory;
  readonly #session: Session;
  readonly #timeoutMs: number;
  /** Writes go in order, even those that their turn stopped waiting for. */
  #written: Promise<unknown> = Promise.resolve();

  /** `timeoutMs` is how long a run waits to read or add items before it goes on without. Default 3,000. */
  constructor(memory: ScopedMemory, id: string, options: { timeoutMs?: number } = {}) {
    this.#memory = requireScoped(memory, "IngatSession");
    this.#session = memory.session(parse(nameShape, id, "The session's id"));
    this.#timeoutMs = parse(optionsShape, options, "IngatSession").timeoutMs;
  }

  async getSessionId(): Promise<string> {
    return this.#session.id;
  }

  /** The newest `limit` items, oldest first. None while memory is slow or down, which `onError` hears. */
  async getItems(limit = Number.POSITIVE_INFINITY): Promise<Item[]> {
    if (limit <= 0) return [];
    const turns = await tryRead(this.#memory, this.#timeoutMs, "read a transcript", async (signal) => {
      await this.#written;
      if (limit <= limits.eventsPerCall) return (await this.#session.transcript({ last: limit, signal })).items;
      return (await allOf((page) => this.#session.transcript({ ...page, signal }))).slice(-limit);
    });
    return (turns ?? []).map((turn) => toItem(turn) as Item);
  }

  /** It never rejects: a failure goes to `onError`. */
  async addItems(items: readonly object[]): Promise<void> {
    if (items.length === 0) return;
    const events = items.map(toEvent);
    const append = async () => this.#session.append(await this.#withClearedIds(events), { onConflict: "skip" });
    await tryWrite(this.#memory, this.#timeoutMs, this.#inOrder(append));
  }

  /** Undoes the newest item, and withdraws what was learned from it. */
  async popItem(): Promise<Item | undefined> {
    const turn = await this.#inOrder(() => this.#session.pop());
    return turn ? (toItem(turn) as Item) : undefined;
  }

  /** Empties the transcript. What was said and learned stays in memory; `forget({ session })` erases it. */
  clearSession(): Promise<void> {
    return this.#inOrder(() => this.#session.clear());
  }

  #inOrder<T>(write: () => Promise<T>): Promise<T> {
    const result = this.#written.then(write);
    this.#written = result.catch(() => {});
    return result;
  }

  /** Compaction clears a history and adds part of it again. With their old ids, those items are not stored twice. */
  async #withClearedIds(events: EventInput[]): Promise<EventInput[]> {
    if ((await this.#session.transcript({ last: 1 })).items.length > 0) return events;
    const newestFirst = await allOf((page) => this.#memory.events.list({ ...page, session: this.#session.id }));
    const cleared = groupBy(newestFirst, ({ payload }) => canonicalJson(payload));
    return events
      .toReversed()
      .map((event) => ({ ...event, id: cleared.get(canonicalJson(event.payload))?.shift()?.id }))
      .reverse();
  }
}

async function allOf(read: (page: { limit: number; cursor?: string }) => Promise<Page<StoredEvent>>) {
  const events: StoredEvent[] = [];
  let cursor: string | undefined;
  do {
    const page = await read({ limit: limits.pageSize, cursor });
    events.push(...page.items);
    cursor = page.next;
  } while (cursor !== undefined);
  return events;
}
