import { answer } from "./memory.ts";

const usage = {
  inputTokens: { total: 1, noCache: 1, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 1, text: 1, reasoning: 0 },
};
const ending = <Reason extends string>(unified: Reason) => ({ finishReason: { unified, raw: unified }, usage });

type Call = { prompt: { role: string }[]; tools?: unknown[] };

/** What a mock model of either SDK version does: it searches once if it may, then answers. */
export const script = {
  async doGenerate({ prompt, tools }: Call) {
    if (tools?.length && prompt.at(-1)?.role !== "tool") {
      const call = { type: "tool-call" as const, toolCallId: "1", toolName: "search", input: '{"query":"Lyon"}' };
      return { content: [call], warnings: [], ...ending("tool-calls") };
    }
    return { content: [{ type: "text" as const, text: answer(prompt) }], warnings: [], ...ending("stop") };
  },
  async doStream({ prompt }: Call) {
    const parts = [
      { type: "text-start" as const, id: "1" },
      { type: "text-delta" as const, id: "1", delta: answer(prompt) },
      { type: "text-end" as const, id: "1" },
      { type: "finish" as const, ...ending("stop") },
    ];
    const stream = new ReadableStream<(typeof parts)[number]>({
      start(controller) {
        for (const part of parts) controller.enqueue(part);
        controller.close();
      },
    });
    return { stream };
  },
};
