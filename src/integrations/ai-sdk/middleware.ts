import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { parse } from "../../core/shapes.ts";
import { type Message, requireScoped, textOf } from "../recall.ts";
import { type MiddlewareOptions, middlewareOptionsShape, type Step, Turns } from "../turns.ts";

// Only what is read here, which versions 6 and 7 of the SDK share.
interface Params {
  prompt: { role: string; content: unknown; providerOptions?: unknown }[];
}

interface Part {
  type: string;
  id?: string;
  delta?: string;
  providerExecuted?: boolean;
  finishReason?: { unified: string };
}

interface Middleware {
  readonly specificationVersion: "v3";
  wrapGenerate<Given extends Params, Result extends { content: Part[] } & Pick<Part, "finishReason">>(call: {
    params: Given;
    model: { doGenerate(params: Given): PromiseLike<Result> };
  }): Promise<Result>;
  wrapStream<Given extends Params, Result extends { stream: ReadableStream<Part> }>(call: {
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
      return { step, result: await send(withContext(params, step.context)) };
    } catch (error) {
      await step.failed();
      throw error;
    }
  }

  return {
    specificationVersion: "v3",
    async wrapGenerate({ params, model }) {
      const { step, result } = await run(params, (given) => model.doGenerate(given));
      await step.answered(result.content.some(callsTool) || broke(result) ? undefined : textOf(result.content));
      return result;
    },
    async wrapStream({ params, model }) {
      const { step, result } = await run(params, (given) => model.doStream(given));
      return { ...result, stream: result.stream.pipeThrough(capture(step)) };
    },
  };
}

function messagesOf({ prompt }: Params): Message[] {
  return prompt.flatMap(({ role, content }) =>
    role === "user" || role === "assistant" || role === "tool" ? { role, text: textOf(content) } : [],
  );
}

/** Some chat templates take one system message only, but one with provider options may be marked for caching. */
function withContext<Given extends Params>(params: Given, context: string): Given {
  if (!context) return params;
  const { prompt } = params;
  let end = 0;
  while (prompt[end]?.role === "system") end++;
  const last = prompt[end - 1];
  return {
    ...params,
    prompt:
      last && last.providerOptions === undefined
        ? prompt.with(end - 1, { ...last, content: `${last.content}\n\n${context}` })
        : prompt.toSpliced(end, 0, { role: "system", content: context }),
  };
}

/** A tool that the provider ran itself does not end the step. */
function callsTool({ type, providerExecuted }: Part): boolean {
  return (type === "tool-call" && !providerExecuted) || type === "tool-approval-request";
}

function broke({ finishReason }: Pick<Part, "finishReason">): boolean {
  return finishReason?.unified === "error" || finishReason?.unified === "content-filter";
}

/** Passes every part through. A reply that fails or never finishes is not recorded. */
function capture(step: Step): TransformStream<Part, Part> {
  const texts = new Map<string | undefined, string>();
  let replying = true;
  return new TransformStream({
    async transform(part, controller) {
      if (part.type === "text-delta") texts.set(part.id, (texts.get(part.id) ?? "") + part.delta);
      if (part.type === "error" || callsTool(part) || broke(part)) replying = false;
      // Before `finish` is passed on, so that the turn is stored when the caller hears of its end.
      if (part.type === "finish") await step.answered(replying ? textOf([...texts.values()].join("\n")) : undefined);
      controller.enqueue(part);
    },
  });
}
