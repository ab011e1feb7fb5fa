import "./support/no-tracing.ts";
import assert from "node:assert/strict";
import { Agent, type AgentInputItem, type Model, Runner, tool, Usage } from "@openai/agents";
import { IngatSession, withRecall } from "ingat/openai-agents";
import { z } from "zod";
import { answer, exampleMemory } from "./support/memory.ts";

let prompt = "";

/** Looks at the clock, then answers. */
const model: Model = {
  async getResponse({ input, systemInstructions = "" }) {
    prompt = JSON.stringify([systemInstructions, input]);
    const usage = new Usage();
    if (typeof input === "string" || input.at(-1)?.type !== "function_call_result") {
      return {
        usage,
        output: [{ type: "function_call", callId: crypto.randomUUID(), name: "clock", arguments: "{}" }],
      };
    }
    const content = [{ type: "output_text" as const, text: answer(systemInstructions) }];
    return { usage, output: [{ type: "message", role: "assistant", status: "completed", content }] };
  },
  getStreamedResponse() {
    throw new Error("This model does not stream.");
  },
};

const memory = await exampleMemory();
const ana = memory.scope({ user_id: "ana", app: "openai-agents" });
const clock = tool({ name: "clock", description: "The time.", parameters: z.object({}), execute: () => "noon" });
const guide = new Agent({ name: "Guide", instructions: "You are a guide.", model, tools: [clock] });
const agent = withRecall(guide, ana);
const runner = new Runner({ tracingDisabled: true });

await runner.run(agent, "I live in Lyon.", { session: new IngatSession(ana, "first") });
await memory.settle(); // Learning runs in the background. This waits for it.
const session = new IngatSession<AgentInputItem>(ana, "second");
const { finalOutput, history } = await runner.run(agent, "Where should I eat?", { session });
console.log(finalOutput);

assert.equal(finalOutput, "Try the old town of Lyon.");
assert.deepEqual(await session.getItems(), JSON.parse(JSON.stringify(history)));

// One agent can serve every user. With no recent turns shown, only the user's message can have found the kayak.
await ana.record("My kayak is red.");
const shared = withRecall(
  new Agent<{ user: string }>({ name: "Guide", instructions: () => "You are a guide.", model, tools: [clock] }),
  ({ context }) => memory.scope({ user_id: context.user, app: "openai-agents" }),
  { context: { recent: 0 } },
);
await runner.run(shared, "What colour is my kayak?", { context: { user: "ana" } });
assert.match(prompt, /kayak is red/);
await runner.run(shared, "What colour is my kayak?", { context: { user: "bo" } });
assert.doesNotMatch(prompt, /kayak is red|Lyon/);
await memory.close();
