import type * as Runtime from "node-llama-cpp";
import type { Model, ModelMessage, ModelReply, ModelRequest } from "../../core/contracts.ts";
import { asIngatError, IngatError, messageOf, throwIfAborted } from "../../core/errors.ts";
import { grammarOf } from "./llama-grammar.ts";
import { threadBudget } from "./llama-threads.ts";
import { importUntraced } from "./untraced.ts";

export interface LlamaOptions {
  id: string;
  /** The path of the GGUF file. Called on first use, and again after a failure. */
  weights: () => Promise<string>;
  contextTokens: number;
  small: boolean;
}

interface Loaded {
  runtime: typeof Runtime;
  llama: Runtime.Llama;
  model: Runtime.LlamaModel;
  template: Runtime.ChatWrapper;
  /** The evaluated state of each task's last prompt, least recently used first. */
  states: Map<string, Runtime.LlamaContextSequence>;
}

const install = "npm install node-llama-cpp@3.21.1";
const keptStates = 4;
const sliceTokens = 64;
/** A state costs 200 kB a token at 1.7B parameters, so each is only as large as its prompts need. */
const stateStep = 1024;

/** A GGUF model in this process. It answers one request at a time, and reads only what differs from the last. */
export function llamaModel({ id, weights, contextTokens, small }: LlamaOptions): Model {
  const closing = new AbortController();
  const threads = threadBudget();
  let loaded: Loaded | undefined;
  let turn: Promise<unknown> = Promise.resolve();

  async function run(request: ModelRequest): Promise<ModelReply> {
    // Runs between tokens, so that both an abort and a change of load take effect at once.
    const pause = () => {
      if (closing.signal.aborted) throw new IngatError("closed", "The model is closed.");
      throwIfAborted(request.signal);
      if (loaded && !loaded.llama.gpu) loaded.llama.maxThreads = threads(loaded.llama.cpuMathCores);
    };
    pause();
    try {
      loaded ??= await load(weights);
      pause();
      return await complete(loaded, request, contextTokens, pause);
    } catch (error) {
      throw asIngatError(error, "model_unavailable", `The model ${id} failed: `);
    }
  }

  return {
    id,
    contextTokens,
    small,
    generate(request) {
      const reply = turn.then(() => run(request));
      turn = reply.catch(() => {});
      return reply;
    },
    async close() {
      closing.abort();
      await turn;
      await loaded?.model.dispose();
      await loaded?.llama.dispose();
      loaded = undefined;
    },
  };
}

async function load(weights: () => Promise<string>): Promise<Loaded> {
  let runtime: typeof Runtime;
  let llama: Runtime.Llama;
  try {
    runtime = await importUntraced<typeof Runtime>("node-llama-cpp");
    llama = await runtime.getLlama({
      build: "never",
      skipDownload: true,
      progressLogs: false,
      logLevel: runtime.LlamaLogLevel.disabled,
    });
  } catch (cause) {
    throw new IngatError(
      "missing_dependency",
      `A local model needs node-llama-cpp and its prebuilt binding. Run: ${install}`,
      { cause },
    );
  }
  try {
    const modelPath = await weights();
    const model = await llama.loadModel({ modelPath }).catch((cause) => {
      throw new IngatError("model_refused", `${modelPath} cannot be loaded as a GGUF model: ${messageOf(cause)}`, {
        cause,
      });
    });
    return { runtime, llama, model, template: runtime.resolveChatWrapper(model), states: new Map() };
  } catch (error) {
    await llama.dispose();
    throw error;
  }
}

async function stateFor(
  { model, states }: Loaded,
  task: string,
  tokens: number,
): Promise<Runtime.LlamaContextSequence> {
  let state = states.get(task);
  states.delete(task);
  if (!state || state.contextSize <= tokens) {
    await state?.context.dispose();
    const [oldest] = states;
    if (oldest && states.size >= keptStates) {
      states.delete(oldest[0]);
      await oldest[1].context.dispose();
    }
    const contextSize = (Math.floor(tokens / stateStep) + 1) * stateStep;
    state = (await model.createContext({ contextSize, threads: model.llama.cpuMathCores })).getSequence();
  }
  states.set(task, state);
  return state;
}

function historyOf(messages: ModelMessage[]): Runtime.ChatHistoryItem[] {
  const turns = messages.map(
    ({ role, content }): Runtime.ChatHistoryItem =>
      role === "assistant" ? { type: "model", response: [content] } : { type: role, text: content },
  );
  return [...turns, { type: "model", response: [] }];
}

async function complete(loaded: Loaded, request: ModelRequest, window: number, pause: () => void): Promise<ModelReply> {
  const { runtime, llama, model, template } = loaded;
  // The template keeps its control tokens apart from the messages, so a user's text cannot forge one.
  const prompt = template
    .generateContextState({ chatHistory: historyOf(request.messages) })
    .contextText.tokenize(model.tokenizer);
  const maxTokens = Math.min(request.maxTokens, window - prompt.length);
  if (maxTokens < Math.min(request.maxTokens, 64)) {
    throw new IngatError(
      "too_large",
      `A prompt of ${prompt.length} tokens leaves no room to reply in a window of ${window}.`,
    );
  }
  const state = await stateFor(loaded, request.task, prompt.length + maxTokens);
  await state.adaptStateToTokens(prompt.slice(0, -1), false);
  // In slices, so that an abort need not wait for a long prompt.
  while (prompt.length - state.nextTokenIndex > sliceTokens) {
    pause();
    await state.evaluateWithoutGeneratingNewTokens(
      prompt.slice(state.nextTokenIndex, state.nextTokenIndex + sliceTokens),
    );
  }

  const grammar = request.schema && (await llama.createGrammar({ grammar: grammarOf(request.schema) }));
  const grammarEvaluationState = grammar && new runtime.LlamaGrammarEvaluationState({ model, grammar });
  const output: Runtime.Token[] = [];
  for await (const token of state.evaluate(prompt.slice(state.nextTokenIndex), {
    temperature: 0,
    grammarEvaluationState,
  })) {
    pause();
    if (output.push(token) > maxTokens)
      throw new IngatError("bad_model_reply", `The model's reply was cut off at ${maxTokens} tokens.`);
  }
  return { text: model.detokenize(output), usage: { inputTokens: prompt.length, outputTokens: output.length } };
}
