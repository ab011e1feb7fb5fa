import { BaseChatModel } from "@langchain/core/language_models/chat_models";
import { MemorySaver } from "@langchain/langgraph";
import { memoryMiddleware } from "ingat/langgraph";
import { AIMessage, createAgent, tool } from "langchain";
import { z } from "zod";

const roles = { human: "user", ai: "assistant" };

export function chatModel({ answer }) {
  class Scripted extends BaseChatModel {
    _llmType() {
      return "scripted";
    }
    bindTools = () => this;
    async _generate(messages) {
      const prompt = messages.map(({ type, text }) => ({ role: roles[type] ?? type, text }));
      const { text = "", tool: name, input: args, id } = answer(prompt);
      const message = new AIMessage({ content: text, tool_calls: name ? [{ id, name, args }] : [] });
      return { generations: [{ text, message }] };
    }
  }
  return new Scripted({});
}

export function langChain({ ana, model, session, system, tools = {}, options, middleware = [] }) {
  const agent = createAgent({
    model: chatModel(model),
    systemPrompt: system,
    tools: Object.entries(tools).map(([name, run]) => tool(run, { name, schema: z.looseObject({}) })),
    checkpointer: new MemorySaver(),
    middleware: [...middleware, memoryMiddleware(ana, options)],
  });
  return (content) => agent.invoke({ messages: [{ role: "user", content }] }, { configurable: { thread_id: session } });
}
