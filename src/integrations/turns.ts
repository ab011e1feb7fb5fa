import { z } from "zod";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { scopeKey } from "../core/scope.ts";
import { nameShape } from "../core/shapes.ts";
import { Fixes } from "./fixes.ts";
import { defaultTimeoutMs } from "./guard.ts";
import type { Message } from "./message.ts";
import { noteArguments, noteReply, personsWords } from "./model-words.ts";
import { Writer } from "./outbox.ts";
import { type ContextParts, type RecallOptions, recallFields, recallFor } from "./recall.ts";
import { eventOfCall, type ToolCallOptions, toolCallFields } from "./tool-calls.ts";
import { type IdentifiedCall, type Question, questionOf, recordAsked, replyId } from "./turn-events.ts";

export interface MiddlewareOptions extends RecallOptions, ToolCallOptions {
  /** The conversation's id. Its turns are recorded in that session. */
  session?: string;
  /** False only recalls. */
  record?: boolean;
}

export const middlewareOptionsShape = z.strictObject({
  ...recallFields,
  ...toolCallFields,
  session: nameShape.optional(),
  record: z.boolean().optional(),
});

/** One call of the agent's model. No method rejects. */
export interface Step {
  context: ContextParts;
  /** What to show after each of the turn's tool results, oldest first. Most are empty. */
  fixes: string[];
  /** Records tools that the provider ran itself during the call. */
  ranTools(results: Message[]): void;
  /** The model has replied, which ends the turn. */
  replied(text: string): Promise<void>;
  /** The model calls a tool with these arguments. */
  callsTool(given: unknown): void;
  /** The model has finished, and the turn goes on once its tools return. */
  paused(): Promise<void>;
  /** The model has failed, and may be tried again. */
  failed(): Promise<void>;
}

/** A turn that is abandoned between steps must not hold its context for long. */
const longestStepMs = 5 * 60_000;

/** Middleware runs on every step and retry. This recalls once a turn, and records each turn once. */
export class Turns {
  readonly #open = new Map<string, { turn: Turn; expiry: NodeJS.Timeout }>();

  /** `run` tells apart runs that share a scope and a prompt, where the framework can. */
  async step(memory: ScopedMemory, messages: Message[], options: MiddlewareOptions, run = ""): Promise<Step> {
    const question = questionOf(messages, options.session);
    const key = `${scopeKey(memory.scope)} ${question.id} ${run}`;
    const open = this.#open.get(key)?.turn;
    // A new first step is a retry only after a failure.
    const turn =
      open && (question.continued || open.hasFailed)
        ? open
        : new Turn(memory, question, options, await recallFor(memory, messages, options));
    this.#close(key);
    this.#open.set(key, { turn, expiry: setTimeout(() => this.#close(key), longestStepMs).unref() });
    turn.resume(question.calls);
    const results = messages.slice(messages.findLastIndex(({ role }) => role === "user") + 1);
    return {
      context: turn.context,
      fixes: await turn.fixes.of(results.filter(({ role }) => role === "tool").map(({ call }) => call)),
      ranTools: (results) => turn.recordCalls(questionOf([...messages, ...results], options.session).calls),
      replied: (text) => {
        this.#close(key);
        return turn.replied(text);
      },
      callsTool: (given) => turn.callsTool(given),
      paused: () => turn.tried(),
      failed: () => turn.failed(),
    };
  }

  #close(key: string): void {
    clearTimeout(this.#open.get(key)?.expiry);
    this.#open.delete(key);
  }
}

/** From a user's message to the reply. It starts after the recall, which would find the message itself. */
class Turn {
  readonly context: ContextParts;
  readonly fixes: Fixes;
  hasFailed = false;
  readonly #memory: ScopedMemory;
  readonly #options: MiddlewareOptions;
  readonly #writer: Writer | undefined;
  readonly #asked: string;
  readonly #recordedCalls = new Set<string>();
  /** The stored id of the user's newest message. */
  #id: string;
  /** For each tool that is running, what to call when it has returned. */
  readonly #running: (() => void)[] = [];

  constructor(memory: ScopedMemory, question: Question, options: MiddlewareOptions, context: ContextParts) {
    this.context = context;
    this.fixes = new Fixes(memory, options);
    this.#memory = memory;
    this.#options = options;
    this.#writer = options.record === false ? undefined : new Writer(memory);
    this.#asked = question.asked.map(({ text }) => text).join("\n");
    this.#id = question.id;
    // The turn's first step recorded these, perhaps in another process.
    if (question.continued) return;
    this.recordCalls(question.earlierCalls);
    for (const asked of question.asked) {
      const text = asked.follows ? asked.text : personsWords(memory, asked.text);
      if (!text) continue;
      this.#writer?.add(async (late) => {
        this.#id = await recordAsked(memory, { ...asked, text }, { session: options.session, ...late });
      });
    }
  }

  resume(calls: IdentifiedCall[]): void {
    this.hasFailed = false;
    for (const returned of this.#running.splice(0)) returned();
    this.recordCalls(calls);
  }

  recordCalls(calls: IdentifiedCall[]): void {
    const fresh = calls.filter(({ eventId }) => !this.#recordedCalls.has(eventId));
    if (fresh.length === 0) return;
    for (const { eventId } of fresh) this.#recordedCalls.add(eventId);
    this.#writer?.add(async (late) => {
      const events = [];
      for (const { eventId, call } of fresh) {
        const event = await eventOfCall(call, this.#options);
        if (event) events.push({ ...event, ...late, id: eventId, session: this.#options.session });
      }
      if (events.length > 0) await this.#memory.record(events, { onConflict: "skip" });
    });
  }

  replied(text: string): Promise<void> {
    const reply = { role: "assistant", text, session: this.#options.session } as const;
    noteReply(this.#memory, text, this.#asked);
    if (text) {
      this.#writer?.add((late) =>
        this.#memory.record({ ...reply, ...late, id: replyId(this.#id, text) }, { onConflict: "skip" }),
      );
    }
    return this.tried();
  }

  callsTool(given: unknown): void {
    this.#running.push(noteArguments(this.#memory, given, this.#asked));
  }

  failed(): Promise<void> {
    this.hasFailed = true;
    return this.tried();
  }

  async tried(): Promise<void> {
    await this.#writer?.tried(this.#options.timeoutMs ?? defaultTimeoutMs);
  }
}
