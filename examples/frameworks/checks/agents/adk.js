import {
  BaseLlm,
  FunctionTool,
  InMemorySessionService,
  LlmAgent,
  PRELOAD_MEMORY,
  Runner,
  setLogger,
} from "@google/adk";
import { IngatMemoryService, memoryPlugin } from "ingat/adk";
import { z } from "zod";

setLogger(null);

export function llm({ answer }, connect) {
  class Scripted extends BaseLlm {
    connect = connect;
    async *generateContentAsync({ config, contents }) {
      const messages = contents.map(({ role, parts }) => ({
        role: parts[0].functionResponse ? "tool" : role,
        text: parts.map((part) => part.text ?? JSON.stringify(part)).join("\n"),
      }));
      const { text, tool, input } = answer([{ role: "system", text: config.systemInstruction }, ...messages]);
      yield { content: { role: "model", parts: [tool ? { functionCall: { name: tool, args: input } } : { text }] } };
    }
  }
  return new Scripted({ model: "scripted" });
}

export function runnerFor(agent, memory, options, plugins = []) {
  const memoryService = new IngatMemoryService(memory, options);
  const sessionService = new InMemorySessionService();
  const runner = new Runner({
    appName: "app",
    agent,
    sessionService,
    memoryService,
    plugins: [memoryPlugin(memoryService), ...plugins],
  });
  async function* send(text, sessionId = "chat") {
    await sessionService.getOrCreateSession({ appName: "app", userId: "ana", sessionId });
    yield* runner.runAsync({ userId: "ana", sessionId, newMessage: { role: "user", parts: [{ text }] } });
  }
  return { runner, send };
}

export function adk({ memory, ana, model, session, system, tools = {}, options }) {
  const offered = Object.entries(tools).map(
    ([name, execute]) => new FunctionTool({ name, description: name, parameters: z.looseObject({}), execute }),
  );
  const agent = new LlmAgent({
    name: "a",
    instruction: system,
    model: llm(model),
    tools: [PRELOAD_MEMORY, ...offered],
  });
  const { send } = runnerFor(agent, memory, { scope: () => ana, ...options });
  return (text) => Array.fromAsync(send(text, session));
}
