import assert from "node:assert/strict";
import { describe, it } from "node:test";
import * as ai6 from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai7 from "ai7";
import { MockLanguageModelV4 } from "ai7/test";
import { IngatError } from "ingat";
import { adk } from "./agents/adk.js";
import { aiSdk } from "./agents/ai-sdk.js";
import { langChain } from "./agents/langchain.js";
import { openAiAgents } from "./agents/openai-agents.js";
import { eventsOf, saidBy, script, start } from "./support.js";

/** Each makes an agent, and returns the way to say something to it. */
const frameworks = {
  "AI SDK 6": aiSdk(ai6, MockLanguageModelV3),
  "AI SDK 7": aiSdk(ai7, MockLanguageModelV4),
  LangChain: langChain,
  ADK: adk,
  "OpenAI Agents": openAiAgents(),
  "OpenAI Agents with a named model": openAiAgents({ named: true }),
};

/** Built from parts, so that no scanner takes this file for a leak. */
const secret = ["ghp", "wWPw5k4aXcaT4fNP0UcnZwJUVFk6LO0pINUx"].join("_");
const run = (command) => ({ tool: "bash", input: { command } });
const callsOf = async (ana) =>
  (await eventsOf(ana)).flatMap(({ payload: { item, ...call } = {} }) => ("ok" in call ? call : []));

for (const [name, agent] of Object.entries(frameworks)) {
  describe(name, () => {
    it("records each tool call once, with its outcome, bounded and without secrets", async (test) => {
      const { errors, ...memory } = await start(test);
      function bash({ command }) {
        if (command === "crash") throw new Error("The disk is full");
        return command === "lint" ? { exitCode: 1, stderr: "2 problems" } : `${secret} ${"log ".repeat(9000)}`;
      }
      const model = script(run("crash"), run("lint"), run(`login ${secret}`), "Done.", "Yes.");
      const say = agent({ ...memory, model, session: "chat", tools: { bash } });
      await say("Set it up");
      await say("Is it done?");

      const calls = await callsOf(memory.ana);
      assert.deepEqual(
        calls.map((call) => [call.name, call.arguments.command, call.ok]),
        [
          ["bash", "crash", false],
          ["bash", "lint", false],
          ["bash", "login [redacted]", true],
        ],
      );
      assert.match(calls[0].output, /The disk is full/);
      assert.match(calls[1].output, /2 problems/);
      assert.ok(calls[2].output.startsWith("[redacted] log") && calls[2].output.length <= 2000);
      assert.deepEqual(await saidBy(memory.ana, "user"), ["Set it up", "Is it done?"]);
      assert.deepEqual(errors, []);
    });

    it("keeps secrets, or records no calls, when told to", async (test) => {
      const outputs = [];
      for (const toolCalls of [{ redact: false }, false]) {
        const memory = await start(test);
        const [model, tools] = [script(run("env"), "Done."), { bash: () => secret }];
        await agent({ ...memory, model, session: "chat", tools, options: { toolCalls } })("Show it");
        outputs.push((await callsOf(memory.ana)).map(({ output }) => output));
      }
      assert.deepEqual(outputs, [[secret], []]);
    });

    it("records a turn that memory was down for", async (test) => {
      const { memory, ana, errors } = await start(test);
      const down = () => Promise.reject(new IngatError("store_unavailable", "It is down."));
      const say = agent({ memory, ana, model: script("Noted."), session: "chat" });
      test.mock.method(ana, "record", down);
      test.mock.method(Object.getPrototypeOf(ana.session("chat")), "append", down);
      await say("I live in Lyon");
      assert.deepEqual(await eventsOf(ana), []);
      test.mock.restoreAll();
      await say("I have a cat");
      assert.deepEqual(
        (await eventsOf(ana)).map(({ text }) => text),
        ["I live in Lyon", "Noted.", "I have a cat", "Noted."],
      );
      assert.equal(errors[0].code, "store_unavailable");
    });
  });
}
