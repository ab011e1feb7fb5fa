import "./support/no-tracing.ts";
import assert from "node:assert/strict";
import { BaseLlm, InMemorySessionService, LlmAgent, type LlmRequest, PRELOAD_MEMORY, Runner } from "@google/adk";
import { IngatMemoryService, memoryPlugin } from "ingat/adk";
import { answer, exampleMemory } from "./support/memory.ts";

class ScriptedLlm extends BaseLlm {
  async *generateContentAsync({ config }: LlmRequest) {
    yield { content: { role: "model", parts: [{ text: answer(config?.systemInstruction ?? "") }] } };
  }
  connect(): never {
    throw new Error("This model has no live connection.");
  }
}

const memory = await exampleMemory();
const memoryService = new IngatMemoryService(memory);
const agent = new LlmAgent({ name: "guide", model: new ScriptedLlm({ model: "scripted" }), tools: [PRELOAD_MEMORY] });
const sessionService = new InMemorySessionService();
const appName = "guide";
const runner = new Runner({ appName, agent, sessionService, memoryService, plugins: [memoryPlugin(memoryService)] });

async function converse(...texts: string[]) {
  const { id: sessionId, userId } = await sessionService.createSession({ appName, userId: "ana" });
  let reply: string | undefined;
  for (const text of texts) {
    for await (const event of runner.runAsync({ userId, sessionId, newMessage: { role: "user", parts: [{ text }] } })) {
      reply = event.content?.parts?.[0]?.text;
    }
  }
  return reply;
}

await converse("I live in Lyon.", "Thanks.");
await memory.settle(); // Learning runs in the background. This waits for it.
const reply = await converse("Where should I eat?");
console.log(reply);

assert.equal(reply, "Try the old town of Lyon.");
assert.equal((await memory.scope({ app_name: appName, user_id: "ana" }).events.list()).items.length, 6);
await memory.close();
