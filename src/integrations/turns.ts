import { z } from "zod";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { asIngatError } from "../core/errors.ts";
import { scopeKey } from "../core/scope.ts";
import { nameShape } from "../core/shapes.ts";
import { defaultTimeoutMs, tryWrite } from "./guard.ts";
import { type Message, type RecallOptions, recallFields, recallFor } from "./recall.ts";
import { type Question, questionOf, recordQuestion, replyTo } from "./turn-events.ts";

export interface MiddlewareOptions extends RecallOptions {
  /** The conversation's id. Its turns are recorded in that session. */
  session?: string;
  /** False only recalls. */
  record?: boolean;
}

export const middlewareOptionsShape = z.strictObject({
  ...recallFields,
  session: nameShape.optional(),
  record: z.boolean().optional(),
});

/** One call of the agent's model. Neither method rejects. */
export interface Step {
  /** The block for the prompt, or nothing. */
  context: string;
  /** The model has answered: with a reply, which ends the turn, or with calls of tools. */
  answered(reply: string | undefined): Promise<void>;
  /** The model has failed, and may be tried again. */
  failed(): Promise<void>;
}

interface Turn {
  context: string;
  /** Whether the user's messages are stored. */
  asked: Promise<boolean>;
  /** A new first step is a retry only after a failure. */
  failed: boolean;
  expiry: NodeJS.Timeout;
}

/** A turn that is abandoned between steps must not hold its context for long. */
const longestTurnMs = 5 * 60_000;

/** Middleware runs on every step and retry. This recalls once a turn, and records each turn once. */
export class Turns {
  readonly #open = new Map<string, Turn>();

  /** `run` tells apart runs that share a scope and a prompt, where the framework can. */
  async step(memory: ScopedMemory, messages: Message[], options: MiddlewareOptions, run = ""): Promise<Step> {
    const { session, record = true, timeoutMs = defaultTimeoutMs } = options;
    const question = questionOf(messages, session);
    const key = `${scopeKey(memory.scope)} ${question.id} ${run}`;
    let turn = this.#open.get(key);
    if (!turn || !(question.continued || turn.failed)) {
      const context = await recallFor(memory, messages, options);
      this.#close(key);
      const expiry = setTimeout(() => this.#close(key), longestTurnMs).unref();
      // After the recall, which would find it, and while the model works.
      turn = { context, asked: record ? ask(memory, question) : Promise.resolve(true), failed: false, expiry };
      this.#open.set(key, turn);
    }

    const current = turn;
    const save = async (reply: string | undefined) => {
      const unsaved = (await current.asked) ? [] : question.events;
      const events = reply && record ? [...unsaved, replyTo(question, reply, session)] : unsaved;
      if (events.length > 0) await memory.record(events, { onConflict: "skip" });
    };
    return {
      context: current.context,
      answered: (reply) => {
        current.failed = false;
        if (reply !== undefined) this.#close(key);
        return tryWrite(memory, timeoutMs, reply === undefined ? current.asked : save(reply));
      },
      failed: () => {
        current.failed = true;
        return tryWrite(memory, timeoutMs, current.asked);
      },
    };
  }

  #close(key: string): void {
    clearTimeout(this.#open.get(key)?.expiry);
    this.#open.delete(key);
  }
}

async function ask(memory: ScopedMemory, question: Question): Promise<boolean> {
  // The turn's first step recorded it, perhaps with a history that has been trimmed since.
  if (question.continued || question.events.length === 0) return true;
  try {
    await recordQuestion(memory, question);
    return true;
  } catch (error) {
    memory.report(asIngatError(error));
    return false;
  }
}
