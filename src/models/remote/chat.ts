import type { Model, ModelMessage, ModelReply, ModelRequest } from "../../core/contracts.ts";
import { IngatError } from "../../core/errors.ts";
import { wasCut } from "./cut-prompt.ts";
import { kindOf, ProviderFault, publicError } from "./faults.ts";
import { withRetries } from "./retry.ts";

/** What a provider accepts. It starts hopeful, gives way to each refusal, and is kept once it works. */
export interface Dialect {
  format: "json_schema" | "json_object" | "prompt";
  limitName: "max_tokens" | "max_completion_tokens";
  temperature: boolean;
  systemRole: boolean;
  reasons: boolean;
}

export interface ChatCall extends Pick<ModelRequest, "task" | "messages" | "schema"> {
  dialect: Dialect;
  /** Left out, the provider's own limit holds. */
  maxTokens: number | undefined;
}

export interface Completion {
  text: string;
  ending: "stop" | "length" | "refusal" | "error";
  reasoned: boolean;
  inputTokens: number | undefined;
  outputTokens: number | undefined;
  /** The server is known to be Ollama, which cuts a long prompt in silence. */
  ollama: boolean;
}

export interface ChatProvider {
  /** Names it in errors. */
  name: string;
  secrets: string[];
  complete(call: ChatCall, signal: AbortSignal): Promise<Completion>;
}

interface Settings extends Pick<Model, "id" | "contextTokens" | "small"> {
  timeoutMs: number;
}

const reasoningTokens = 8192;

/** A language model on the other side of a network, whichever client reaches it. */
export function chatModel({ timeoutMs, ...traits }: Settings, provider: ChatProvider): Model {
  const running = new Set<AbortController>();
  let known: Dialect = {
    format: "json_schema",
    limitName: "max_tokens",
    temperature: true,
    systemRole: true,
    reasons: false,
  };

  async function negotiate(request: ModelRequest, signal: AbortSignal): Promise<ModelReply> {
    const policy = { provider: provider.name, timeoutMs, retries: 2, signal };
    const send = (call: ChatCall) => withRetries(policy, (signal) => provider.complete(call, signal));
    const contents = (system: boolean) =>
      request.messages.filter(({ role }) => (role === "system") === system).map(({ content }) => content);
    const sent = { secrets: provider.secrets, texts: contents(false), instructions: contents(true) };
    const recount = (call: ChatCall) =>
      send(lengthened(call)).then(
        ({ inputTokens }) => inputTokens || undefined,
        (error) => {
          if (!(error instanceof ProviderFault)) throw error;
          // A server that refuses the longer prompt outright does not cut in silence.
          if (kindOf(error) !== "passing") return undefined;
          throw publicError(error, provider.name, sent);
        },
      );
    let call = callFor(request, known);
    for (;;) {
      let completion: Completion;
      try {
        completion = withoutThinking(await send(call));
      } catch (error) {
        if (!(error instanceof ProviderFault)) throw error;
        const next = giveWay(request, call, error);
        if (!next) throw publicError(error, provider.name, sent);
        call = next;
        continue;
      }
      const hadNoRoomToReason = completion.reasoned && !call.dialect.reasons;
      known = { ...call.dialect, reasons: call.dialect.reasons || completion.reasoned };
      if (completion.ending !== "length" || !hadNoRoomToReason) {
        const server = { name: provider.name, contextTokens: traits.contextTokens, recount: () => recount(call) };
        return accept(completion, request, server);
      }
      call = callFor(request, known);
    }
  }

  return {
    ...traits,
    async generate(request) {
      const own = new AbortController();
      running.add(own);
      try {
        return await negotiate(request, request.signal ? AbortSignal.any([request.signal, own.signal]) : own.signal);
      } finally {
        running.delete(own);
      }
    },
    async close() {
      for (const call of running) call.abort();
    },
  };
}

function callFor({ task, messages, schema, maxTokens }: ModelRequest, dialect: Dialect): ChatCall {
  const turns = dialect.systemRole ? messages : withoutSystemRole(messages);
  return {
    task,
    schema,
    dialect,
    messages: schema && dialect.format !== "json_schema" ? askingForJson(turns) : turns,
    maxTokens: maxTokens + (dialect.reasons ? reasoningTokens : 0),
  };
}

/** The same call with a few more words at its end, where a prefix cache makes them cheap, and next to no reply. */
function lengthened(call: ChatCall): ChatCall {
  const messages = call.messages.map((message, i, all) =>
    i < all.length - 1 ? message : { ...message, content: `${message.content}\nThat is all.` },
  );
  return { ...call, messages, maxTokens: 1 };
}

/** Gemma has no such role, and its turns must alternate, so the instructions open the user's first. */
function withoutSystemRole(messages: ModelMessage[]): ModelMessage[] {
  const instructions = messages.filter(({ role }) => role === "system");
  const turns = messages.filter(({ role }) => role !== "system");
  const opening = [...instructions, ...turns.slice(0, 1)].map(({ content }) => content).join("\n\n");
  return [{ role: "user", content: opening }, ...turns.slice(1)];
}

/** OpenAI refuses JSON mode unless a message has the word. */
function askingForJson(messages: ModelMessage[]): ModelMessage[] {
  if (messages.some(({ content }) => /json/i.test(content))) return messages;
  return messages.map((message, i) =>
    i > 0 ? message : { ...message, content: `${message.content}\nReply in JSON.` },
  );
}

/** The call to try after a refusal. Each step gives something up for good, so the steps run out. */
function giveWay(request: ModelRequest, call: ChatCall, fault: ProviderFault): ChatCall | undefined {
  const { dialect } = call;
  const kind = kindOf(fault);
  const said = (words: RegExp) => words.test(fault.message);
  const changed = (change: Partial<Dialect>) => ({
    ...callFor(request, { ...dialect, ...change }),
    maxTokens: call.maxTokens,
  });
  const withoutLimit = call.maxTokens === undefined ? undefined : { ...call, maxTokens: undefined };

  // vLLM counts the room left for reasoning against the window.
  if (kind === "too_large") return dialect.reasons ? withoutLimit : undefined;
  if (kind === "rejected") {
    const oldName = dialect.limitName === "max_tokens";
    if (oldName && said(/max_completion_tokens/)) return changed({ limitName: "max_completion_tokens" });
    if (dialect.temperature && said(/temperature/i)) return changed({ temperature: false });
    if (dialect.systemRole && said(/developer instruction|system role|does not support 'system'/i))
      return changed({ systemRole: false });
    if (withoutLimit && said(/max_?(completion_|output_?)?tokens/i)) return withoutLimit;
  }
  // Servers word a refused format in many ways, and some answer it with a 500.
  const formatRefused = kind === "rejected" || (fault.status === 500 && said(/response_format|schema|grammar/i));
  if (!formatRefused || !call.schema || dialect.format === "prompt") return undefined;
  return changed({ format: dialect.format === "json_schema" ? "json_object" : "prompt" });
}

/** Drops the reasoning that some servers leave before the reply. A template may have opened the tag. */
function withoutThinking(completion: Completion): Completion {
  const text = completion.text.trim();
  const opened = /^<think(ing)?>/.test(text);
  const close = (opened ? /<\/think(ing)?>/ : /^<\/think>/m).exec(text);
  if (!opened && !close) return completion;
  return { ...completion, reasoned: true, text: close ? text.slice(close.index + close[0].length).trim() : "" };
}

async function accept(
  completion: Completion,
  request: ModelRequest,
  {
    name: provider,
    contextTokens,
    recount,
  }: { name: string; contextTokens: number; recount(): Promise<number | undefined> },
): Promise<ModelReply> {
  // The tokenizer is slow to load, and a process that never learns has no use for it.
  const { countTokens } = await import("../../core/tokens.ts");
  const { text, ending, inputTokens, outputTokens, reasoned, ollama } = completion;
  const bad = (what: string) => new IngatError("bad_model_reply", `${provider} ${what}.`);
  if (ending === "refusal")
    throw new IngatError("model_refused", `${provider} declined to answer, or filtered its reply.`);
  if (ending === "error") throw new IngatError("model_unavailable", `${provider} failed in the middle of its reply.`);
  const sent = request.messages.reduce((sum, { content }) => sum + countTokens(content), 0);
  const written = reasoned ? 0 : (outputTokens ?? 0);
  if (inputTokens && (await wasCut({ sent, read: inputTokens, written, contextTokens, ollama }, recount))) {
    throw new IngatError(
      "too_large",
      `${provider} cut the prompt to fit its window, after reading ${inputTokens} tokens. Set contextTokens to its real window, or widen that (OLLAMA_CONTEXT_LENGTH).`,
    );
  }
  if (ending === "length") throw bad("cut its reply off at the token limit");
  if (!text.trim()) throw bad("gave an empty reply");
  return { text, usage: { inputTokens: inputTokens || sent, outputTokens: outputTokens || countTokens(text) } };
}
