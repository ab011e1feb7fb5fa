import "./support/no-tracing.ts";
import assert from "node:assert/strict";
import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { MemorySaver } from "@langchain/langgraph";
import { memoryMiddleware } from "ingat/langgraph";
import { AIMessage, type BaseMessage, createAgent, tool } from "langchain";
import { z } from "zod";
import { answer, exampleMemory } from "./support/memory.ts";

/** Looks at the clock, then answers. */
class ScriptedChatModel extends BaseChatModel {
  _llmType() {
    return "scripted";
  }
  override bindTools() {
    return this;
  }
  async _generate(messages: BaseMessage[]) {
    const message =
      messages.at(-1)?.type === "tool"
        ? new AIMessage(answer(messages.map(({ text }) => text)))
        : new AIMessage({ content: "", tool_calls: [{ id: crypto.randomUUID(), name: "clock", args: {} }] });
    return { generations: [{ text: message.text, message }] };
  }
}

const memory = await exampleMemory();
const scopeOf = (user: string) => memory.scope({ user_id: user, app: "langchain" });
const agent = createAgent({
  model: new ScriptedChatModel({}),
  systemPrompt: "You are a guide.",
  tools: [tool(() => "noon", { name: "clock", schema: z.object({}) })],
  contextSchema: z.object({ user: z.string() }),
  checkpointer: new MemorySaver(),
  middleware: [memoryMiddleware<{ user: string }>(({ context }) => scopeOf(context.user))],
});

async function ask(user: string, thread_id: string, content: string) {
  const input = { messages: [{ role: "user", content }] };
  const { messages } = await agent.invoke(input, { context: { user }, configurable: { thread_id } });
  assert.doesNotMatch(JSON.stringify(messages), /ingat-context/);
  return messages.at(-1)?.text;
}

await ask("ana", "first", "I live in Lyon.");
await ask("ana", "first", "Thanks.");
await memory.settle(); // Learning runs in the background. This waits for it.
const reply = await ask("ana", "second", "Where should I eat?");
console.log(reply);

assert.equal(reply, "Try the old town of Lyon.");
assert.equal(await ask("bo", "third", "Where should I eat?"), "Good to know.");
const { items } = await scopeOf("ana").session("first").transcript();
assert.deepEqual(
  items.map(({ role }) => role),
  ["user", "tool", "assistant", "user", "tool", "assistant"],
);
await memory.close();
