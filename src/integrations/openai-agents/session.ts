import { randomUUID } from "node:crypto";
import { z } from "zod";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import type { Session } from "../../api/handles/sessions.ts";
import { asIngatError } from "../../core/errors.ts";
import type { EventInput, StoredEvent } from "../../core/event.ts";
import { canonicalJson } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { groupBy } from "../../core/lists.ts";
import { nameShape, type Page, parse } from "../../core/shapes.ts";
import { defaultTimeoutMs, timeoutShape, withDeadline } from "../guard.ts";
import { noteReply, personsWords } from "../model-words.ts";
import { Writer } from "../outbox.ts";
import { requireScoped } from "../recall.ts";
import { eventOfCall, type ToolCallOptions, toolCallFields } from "../tool-calls.ts";
import { finishedCall, isResult, type Item as SdkItem, toEvent, toItem, withItem } from "./items.ts";

export interface IngatSessionOptions extends ToolCallOptions {
  /** How long a run waits to read or add items. Default 3,000. */
  timeoutMs?: number;
}

const optionsShape = z.strictObject({ ...toolCallFields, timeoutMs: timeoutShape.optional() });

/** How far back the call is sought for a result that comes alone, as it does after an approval. */
const turnsSearched = 100;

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
  readonly #options: IngatSessionOptions;
  readonly #timeoutMs: number;
  readonly #writer: Writer;

  constructor(memory: ScopedMemory, id: string, options: IngatSessionOptions = {}) {
    this.#memory = requireScoped(memory, "IngatSession");
    this.#session = memory.session(parse(nameShape, id, "The session's id"));
    this.#options = parse(optionsShape, options, "IngatSession");
    this.#timeoutMs = this.#options.timeoutMs ?? defaultTimeoutMs;
    this.#writer = new Writer(memory);
  }

  async getSessionId(): Promise<string> {
    return this.#session.id;
  }

  /** The newest `limit` items, oldest first. It rejects while memory is slow or down: an empty history would be a lie. */
  async getItems(limit = Number.POSITIVE_INFINITY): Promise<Item[]> {
    if (limit <= 0) return [];
    try {
      const turns = await withDeadline(this.#timeoutMs, "read a transcript", (signal) =>
        this.#writer.next(async () => {
          if (limit <= limits.eventsPerCall) return (await this.#session.transcript({ last: limit, signal })).items;
          return (await allOf((page) => this.#session.transcript({ ...page, signal }))).slice(-limit);
        }),
      );
      return turns.map((turn) => toItem(turn) as Item);
    } catch (error) {
      this.#memory.report(asIngatError(error));
      throw error;
    }
  }

  /** It never rejects: a failure goes to `onError`, and the write is tried again. */
  async addItems(items: readonly object[]): Promise<void> {
    if (items.length === 0) return;
    const plain = items.map((item) => this.#attributed(toEvent(item)));
    const asked = plain.flatMap(({ role, text = "" }) => (role === "user" ? text : [])).join("\n");
    for (const { role, text } of plain) if (role === "assistant" && text) noteReply(this.#memory, text, asked);
    // Made once, so that an attempt whose answer was lost is not stored twice.
    let events: EventInput[] | undefined;
    this.#writer.add(async (late) => {
      events ??= await this.#prepared(plain);
      const timed = events.map((event) => ({ ...event, ...late }));
      await this.#session.append(timed, { onConflict: "skip" });
    });
    await this.#writer.tried(this.#timeoutMs);
  }

  /** Undoes the newest item, and withdraws what was learned from it. */
  async popItem(): Promise<Item | undefined> {
    const turn = await this.#writer.next(() => this.#session.pop());
    return turn ? (toItem(turn) as Item) : undefined;
  }

  /** Empties the transcript. What was said and learned stays in memory; `forget({ session })` erases it. */
  clearSession(): Promise<void> {
    return this.#writer.next(() => this.#session.clear());
  }

  /** An agent's input may be another agent's output. The item keeps its role, but the words are not the user's. */
  #attributed(event: EventInput): EventInput {
    if (event.role !== "user" || !event.text) return event;
    const text = personsWords(this.#memory, event.text);
    return text ? { ...event, text } : { ...event, role: "assistant" };
  }

  async #prepared(plain: EventInput[]): Promise<EventInput[]> {
    const added = plain.map(({ payload }) => payload as SdkItem);
    const last = added.some(isResult) ? turnsSearched : 1;
    const stored = (await this.#session.transcript({ last })).items.map(toItem);
    const ids = stored.length === 0 ? await this.#clearedIds(added) : [];
    const events: EventInput[] = [];
    for (const [index, item] of added.entries()) {
      const call = finishedCall(item, stored);
      const finished = call && (await eventOfCall(call, this.#options));
      events.push({ ...(finished ? withItem(finished, item) : plain[index]), id: ids[index] ?? randomUUID() });
      stored.push(item);
    }
    return events;
  }

  /** Compaction clears a history and adds part of it again. With their old ids, those items are not stored twice. */
  async #clearedIds(items: SdkItem[]): Promise<(string | undefined)[]> {
    const newestFirst = await allOf((page) => this.#memory.events.list({ ...page, session: this.#session.id }));
    const cleared = groupBy(newestFirst, (turn) => canonicalJson(toItem(turn)));
    return items
      .toReversed()
      .map((item) => cleared.get(canonicalJson(item))?.shift()?.id)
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
