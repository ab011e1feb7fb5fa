import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { own } from "../../core/json.ts";
import { parse } from "../../core/shapes.ts";
import { type Message, requireScoped, textOf } from "../recall.ts";
import { type MiddlewareOptions, middlewareOptionsShape, Turns } from "../turns.ts";

// Only what is read here of LangChain's types.
interface Runtime<Context> {
  context: Context;
  configurable?: { thread_id?: string; [key: string]: unknown };
}

interface ModelRequest {
  state: { messages: { type: string; id?: string; content: unknown }[] };
  systemMessage: { text: string; concat(text: string): unknown };
  runtime: object;
}

interface Middleware {
  name: string;
  wrapModelCall<Request extends ModelRequest, Reply extends object>(
    request: Request,
    handler: (request: Request) => Reply | Promise<Reply>,
  ): Promise<Reply>;
}

const roles: Record<string, Message["role"]> = { human: "user", ai: "assistant", tool: "tool" };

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
      const { state, systemMessage } = request;
      const runtime = request.runtime as Runtime<Context>;
      const scoped = typeof memory === "function" ? requireScoped(memory(runtime), "memoryMiddleware") : memory;
      const messages = state.messages.flatMap(({ type, content }) => {
        const role = own(roles, type);
        return role ? { role, text: textOf(content) } : [];
      });
      const session = options.session ?? runtime.configurable?.thread_id?.toString();
      const run = state.messages.findLast(({ type }) => type === "human")?.id;
      const step = await turns.step(scoped, messages, { ...options, session }, run);

      const addition = systemMessage.text ? `\n\n${step.context}` : step.context;
      try {
        const reply = await handler(
          step.context ? { ...request, systemMessage: systemMessage.concat(addition) } : request,
        );
        const { content, tool_calls } = reply as { content?: unknown; tool_calls?: unknown[] };
        await step.answered(tool_calls?.length ? undefined : textOf(content));
        return reply;
      } catch (error) {
        await step.failed();
        throw error;
      }
    },
  };
}
