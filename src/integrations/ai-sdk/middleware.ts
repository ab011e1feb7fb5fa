import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { parse } from "../../core/shapes.ts";
import { textOf } from "../message.ts";
import { requireScoped } from "../recall.ts";
import { type MiddlewareOptions, middlewareOptionsShape, type Step, Turns } from "../turns.ts";
import { messagesOf, type Params, type Part, providerResults, withContext, withFixes } from "./prompt.ts";

interface ReplyPart extends Part {
  id?: string;
  delta?: string;
  finishReason?: { unified: string };
}

interface Middleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Given extends Params, Result extends { content: Part[] } & Pick<ReplyPart, "finishReason">>(call: {
    params: Given;
    model: { doGenerate(params: Given): PromiseLike<Result> };
  }): Promise<Result>;
  wrapStream<Given extends Params, Result extends { stream: ReadableStream<ReplyPart> }>(call: {
    params: Given;
    model: { doStream(params: Given): PromiseLike<Result> };
  }): Promise<Result>;
}

/**
 * Gives a model this scope's context, and records each turn.
 *
 * ```ts
 * const model = wrapLanguageModel({ model: openai("gpt-5"), middleware: memoryMiddleware(ana) });
 * ```
 */
export function memoryMiddleware(memory: ScopedMemory, options: MiddlewareOptions = {}): Middleware {
  requireScoped(memory, "memoryMiddleware");
  parse(middlewareOptionsShape, options, "memoryMiddleware");
  const turns = new Turns();

  async function run<Given extends Params, Result>(params: Given, send: (params: Given) => PromiseLike<Result>) {
    const step = await turns.step(memory, messagesOf(params), options);
    try {
      return { step, result: await send(withContext(withFixes(params, step.fixes), step.context)) };
    } catch (error) {
      await step.failed();
      throw error;
    }
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ params, model }) {
      const { step, result } = await run(params, (given) => model.doGenerate(given));
      for (const { type, input } of result.content) if (type === "tool-call") step.callsTool(input);
      await finish(step, result.content, textOf(result.content), result.finishReason?.unified);
      return result;
    },
    async wrapStream({ params, model }) {
      const { step, result } = await run(params, (given) => model.doStream(given));
      return { ...result, stream: result.stream.pipeThrough(capture(step)) };
    },
  };
}

/** A reply that broke off is not recorded. */
function finish(step: Step, parts: Part[], text: string, reason: string | undefined): Promise<void> {
  if (reason === "error" || reason === "content-filter" || parts.some(({ type }) => type === "error")) {
    return step.failed();
  }
  const results = providerResults(parts);
  if (results.length > 0) step.ranTools(results);
  // A tool that the provider ran itself does not end the step.
  const waits = parts.some(
    ({ type, providerExecuted }) => (type === "tool-call" && !providerExecuted) || type === "tool-approval-request",
  );
  return waits ? step.paused() : step.replied(text);
}

/** Passes every part through. */
function capture(step: Step): TransformStream<ReplyPart, ReplyPart> {
  const texts = new Map<string | undefined, string>();
  const parts: Part[] = [];
  return new TransformStream({
    async transform(part, controller) {
      if (part.type === "text-delta") texts.set(part.id, (texts.get(part.id) ?? "") + part.delta);
      else if (!part.type.endsWith("-delta")) parts.push(part);
      // A streamed call may run before the stream ends.
      if (part.type === "tool-call") step.callsTool(part.input);
      // Before `finish` is passed on, so that the turn is stored when the caller hears of its end.
      if (part.type === "finish") {
        await finish(step, parts, textOf([...texts.values()].join("\n")), part.finishReason?.unified);
      }
      controller.enqueue(part);
    },
  });
}
