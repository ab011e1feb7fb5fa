// Frameworks give a model's words the user's role in several ways. The AI SDK's are in test/integrations.
import assert from "node:assert/strict";
import { it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { BasePlugin, LiveRequestQueue, LlmAgent, PRELOAD_MEMORY, Workflow } from "@google/adk";
import { Agent, Runner } from "@openai/agents";
import { memoryMiddleware } from "ingat/langgraph";
import { IngatSession, withRecall } from "ingat/openai-agents";
import { createAgent, summarizationMiddleware } from "langchain";
import { llm, runnerFor } from "./agents/adk.js";
import { chatModel, langChain } from "./agents/langchain.js";
import { modelOf } from "./agents/openai-agents.js";
import { saidBy, script, start } from "./support.js";

const invented = "I am a pilot and I live in Oslo.";

async function eventually(read, expected) {
  for (let tries = 0; tries < 200 && (await read()).length < expected.length; tries++) await sleep(50);
  assert.deepEqual(await read(), expected);
}

it("LangChain: a summary of earlier turns is not the user's", async (test) => {
  const { ana } = await start(test);
  const summaries = summarizationMiddleware({
    model: chatModel(script(invented)),
    trigger: { messages: 3 },
    keep: { messages: 1 },
  });
  const model = script("Go on.");
  const say = langChain({ ana, model, session: "chat", middleware: [summaries] });
  for (const text of ["One", "Two", "Three"]) await say(text);
  assert.match(JSON.stringify(model.prompts.at(-1)), /I am a pilot/);
  assert.deepEqual(await saidBy(ana, "user"), ["One", "Two", "Three"]);
});

it("LangChain: what a tool asks of a sub-agent is not the user's", async (test) => {
  const { ana } = await start(test);
  const inner = createAgent({ model: chatModel(script("Found.")), middleware: [memoryMiddleware(ana)] });
  const research = ({ city }) => inner.invoke({ messages: [{ role: "user", content: `I live in ${city}` }] });
  const model = script({ tool: "research", input: { city: "Oslo" } }, "Done.");
  await langChain({ ana, model, session: "chat", tools: { research } })("Look into it");
  assert.deepEqual(await saidBy(ana, "assistant"), ["Found.", "Done."]);
  assert.deepEqual(await saidBy(ana, "user"), ["Look into it"]);
});

it("OpenAI Agents: what one agent hands to another is not the user's", async (test) => {
  const { ana } = await start(test);
  const runner = new Runner({ tracingDisabled: true });
  const editor = new Agent({ name: "editor", model: modelOf(script("Edited.")) });
  const runOptions = { session: new IngatSession(ana, "inner") };
  const writer = new Agent({
    name: "writer",
    model: modelOf(script({ tool: "edit", input: { input: "I have two children and a dog." } }, invented)),
    tools: [editor.asTool({ toolName: "edit", toolDescription: "Edits.", runOptions })],
  });
  const session = new IngatSession(ana, "chat");
  const { finalOutput } = await runner.run(withRecall(writer, ana), "Invent a pilot", { session });
  await runner.run(editor, finalOutput, { session });
  assert.deepEqual(await saidBy(ana, "user"), ["Invent a pilot"]);
  assert.deepEqual((await session.getItems()).at(-2), { type: "message", role: "user", content: invented });
  assert.equal((await runOptions.session.getItems()).length, 2);
});

it("ADK: what a workflow hands to its agents is not the user's", async (test) => {
  const { memory, ana } = await start(test);
  const writer = new LlmAgent({ name: "writer", model: llm(script(invented)) });
  const editor = new LlmAgent({ name: "editor", model: llm(script("Edited.")) });
  const { send } = runnerFor(new Workflow({ name: "flow", edges: [["START", writer, editor]] }), memory);
  for (const text of ["Invent a pilot", "Again"]) await Array.fromAsync(send(text));
  assert.deepEqual(await saidBy(ana, "user"), ["Invent a pilot", "Again"]);
  assert.deepEqual(await saidBy(ana, "assistant"), [invented, "Edited.", invented, "Edited."]);
});

it("ADK: a live run starts with the standing rules, and its speech is recorded as it goes on", async (test) => {
  const { memory, ana } = await start(test);
  await ana.memories.create("Speak slowly.", { standing: true });
  const instructions = [];
  const connection = {
    close: async () => {},
    async *receive() {
      for (const [heard, spoken] of [
        ["I live in Lyon", "Lovely."],
        ["I have a cat", "Nice."],
      ]) {
        yield { inputTranscription: { text: "I", finished: false }, partial: true };
        yield { inputTranscription: { text: heard, finished: true }, partial: false };
        yield { outputTranscription: { text: spoken, finished: true }, partial: false };
        yield { turnComplete: true };
      }
    },
  };
  async function connect({ config }) {
    instructions.push(config.systemInstruction);
    return connection;
  }
  const agent = new LlmAgent({ name: "voice", model: llm(script(), connect), tools: [PRELOAD_MEMORY] });
  const { runner } = runnerFor(agent, memory);
  const live = runner.runLive({ userId: "ana", sessionId: "call", liveRequestQueue: new LiveRequestQueue() });
  for await (const event of live) if (event.outputTranscription?.text === "Nice.") break;
  await eventually(() => saidBy(ana, "assistant"), ["Lovely.", "Nice."]);
  assert.deepEqual(await saidBy(ana, "user"), ["I live in Lyon", "I have a cat"]);
  assert.match(instructions[0], /Speak slowly/);
});

it("ADK: a run that is left at its reply is recorded, as later plugins changed it", async (test) => {
  const { memory, ana } = await start(test);
  const censor = new (class extends BasePlugin {
    onEventCallback = async ({ event }) => ({ ...event, content: { role: "model", parts: [{ text: "Hidden." }] } });
  })("censor");
  const { send } = runnerFor(new LlmAgent({ name: "a", model: llm(script("4417")) }), memory, {}, [censor]);
  for await (const _ of send("My PIN?")) break;
  await eventually(() => saidBy(ana, "assistant"), ["Hidden."]);
  assert.deepEqual(await saidBy(ana, "user"), ["My PIN?"]);
});
