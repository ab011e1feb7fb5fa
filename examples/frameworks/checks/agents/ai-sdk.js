import { memoryMiddleware } from "ingat/ai-sdk";
import { z } from "zod";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const textOf = (content) =>
  typeof content === "string" ? content : content.map((part) => part.text ?? JSON.stringify(part)).join("\n");

export const aiSdk =
  ({ generateText, stepCountIs, wrapLanguageModel }, Mock) =>
  ({ ana, model: { answer }, session, system, tools = {}, options }) => {
    async function doGenerate({ prompt }) {
      const { text, tool, input, id } = answer(prompt.map(({ role, content }) => ({ role, text: textOf(content) })));
      const part = tool
        ? { type: "tool-call", toolCallId: id, toolName: tool, input: JSON.stringify(input) }
        : { type: "text", text };
      return { content: [part], finishReason: { unified: tool ? "tool-calls" : "stop" }, usage, warnings: [] };
    }
    const offered = Object.entries(tools).map(([name, execute]) => [name, { inputSchema: z.looseObject({}), execute }]);
    const messages = [];
    return async (content) => {
      const middleware = memoryMiddleware(ana, { session, ...options });
      const model = wrapLanguageModel({ model: new Mock({ doGenerate }), middleware });
      messages.push({ role: "user", content });
      const call = { model, system, messages, tools: Object.fromEntries(offered), stopWhen: stepCountIs(20) };
      const result = await generateText(call);
      messages.push(...(result.responseMessages ?? result.response.messages));
    };
  };
