import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { parse } from "../../core/shapes.ts";
import { paragraphs, textOf } from "../message.ts";
import { type ContextParts, requireScoped } from "../recall.ts";
import { type MiddlewareOptions, middlewareOptionsShape, Turns } from "../turns.ts";
import { endingWith, type LangChainMessage, messagesOf } from "./messages.ts";

// Only what is read here of LangChain's types.
interface Runtime<Context> {
  context: Context;
  configurable?: { thread_id?: string; [key: string]: unknown };
}

interface ModelRequest {
  state: { messages: LangChainMessage[] };
  /** What the model gets, which other middleware may have trimmed. */
  messages: LangChainMessage[];
  systemMessage: { text: string; concat(text: string): unknown };
  tools?: object[];
  runtime: object;
}

interface Middleware {
  name: string;
  wrapModelCall<Request extends ModelRequest, Reply extends object>(
    request: Request,
    handler: (request: Request) => Reply | Promise<Reply>,
  ): Promise<Reply>;
}

/**
 * Gives a LangChain agent a scope's context, and records each turn. The session is the run's `thread_id`.
 * For an agent that serves many users, pass a function of the run.
 *
 * ```ts
 * const agent = createAgent({ model, middleware: [memoryMiddleware(ana)] });
 * ```
 */
export function memoryMiddleware<Context = Record<string, string>>(
  memory: ScopedMemory | ((runtime: Runtime<Context>) => ScopedMemory),
  options: MiddlewareOptions = {},
): Middleware {
  if (typeof memory !== "function") requireScoped(memory, "memoryMiddleware");
  parse(middlewareOptionsShape, options, "memoryMiddleware");
  const turns = new Turns();
  return {
    name: "IngatMemory",
    async wrapModelCall(request, handler) {
      const { state, tools = [] } = request;
      const runtime = request.runtime as Runtime<Context>;
      const scoped = typeof memory === "function" ? requireScoped(memory(runtime), "memoryMiddleware") : memory;
      const session = options.session ?? runtime.configurable?.thread_id?.toString();
      // The path of graph nodes that led here.
      const delegated = /(^|\|)tools:/.test(`${runtime.configurable?.checkpoint_ns}`);
      const run = state.messages.findLast(({ type }) => type === "human")?.id;
      const step = await turns.step(scoped, messagesOf(state.messages, tools, delegated), { ...options, session }, run);
      try {
        const reply = await handler(withContext(withFixes(request, step.fixes), step.context));
        const { content, tool_calls = [] } = reply as Partial<LangChainMessage>;
        for (const { args } of tool_calls) step.callsTool(args);
        await (tool_calls.length > 0 ? step.paused() : step.replied(textOf(content)));
        return reply;
      } catch (error) {
        await step.failed();
        throw error;
      }
    },
  };
}

function withContext<Request extends ModelRequest>(request: Request, { standing, recalled }: ContextParts): Request {
  const { systemMessage } = request;
  const asked = request.messages.findLastIndex(({ type }) => type === "human");
  const messages = request.messages.map((message, index) =>
    index === asked ? endingWith(message, recalled) : message,
  );
  const addition = asked === -1 ? paragraphs(standing, recalled) : standing;
  if (!addition) return { ...request, messages };
  const extended = systemMessage.concat(systemMessage.text ? `\n\n${addition}` : addition);
  return { ...request, messages, systemMessage: extended };
}

/** Counted from the end, since the request's history may be trimmed. */
function withFixes<Request extends ModelRequest>(request: Request, fixes: string[]): Request {
  const left = [...fixes];
  const messages = request.messages
    .toReversed()
    .map((message) => (message.type === "tool" ? endingWith(message, left.pop() ?? "") : message));
  return { ...request, messages: messages.reverse() };
}
