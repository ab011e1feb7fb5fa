import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { MemorySession } from "@openai/agents";
import * as ai6 from "ai";
import { MockLanguageModelV3 } from "ai/test";
import * as ai7 from "ai7";
import { MockLanguageModelV4 } from "ai7/test";
import { IngatError } from "ingat";
import { scriptedModel } from "ingat/testing";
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

const flat = (prompt) => prompt.map(({ role, text }) => `${role}: ${text}`).join("\n");

/** The share of all input that repeats the start of an earlier prompt, which is what a provider can cache. */
function reusableShare(prompts) {
  const texts = prompts.map(flat);
  const shared = (a, b) => [...a].findIndex((letter, i) => letter !== b[i]);
  const reused = texts.map((text, i) => Math.max(0, ...texts.slice(0, i).map((earlier) => shared(text, earlier))));
  return reused.reduce((sum, length) => sum + length) / texts.join("").length;
}

const profiles = { user: { type: "object", properties: { city: { type: "string" } } } };
const subjects = ["kayak", "garden", "piano", "bicycle", "camera", "tent", "oven", "printer", "aquarium", "sofa"];
/** About 1,000 tokens, below which providers cache nothing. */
const guide =
  "You are a household assistant. Answer plainly, say what you are unsure of, and suggest one next step. ".repeat(45);
const advice = (subject) =>
  `Start by cleaning the ${subject} and looking for worn parts. Small faults are cheap to mend early. `.repeat(6);

for (const [name, agent] of Object.entries(frameworks)) {
  describe(name, () => {
    for (const usesTools of name.includes("named") ? [false] : [false, true]) {
      it(`keeps three quarters of ten turns a reusable prefix${usesTools ? ", with tools" : ""}`, async (test) => {
        const { memory, ana, errors } = await start(test, { profiles });
        await ana.setProfile("user", { city: "Lyon" });
        for (const subject of subjects) await ana.memories.create(`I bought my ${subject} second-hand.`);
        const model = script(...subjects.flatMap((subject) => [...(usesTools ? [run(subject)] : []), advice(subject)]));
        const say = agent({
          memory,
          ana,
          model,
          session: "chat",
          system: guide,
          tools: { bash: () => "ok" },
        });
        for (const subject of subjects) await say(`How do I look after my ${subject}?`);

        assert.equal(new Set(model.prompts.map(([system]) => system.text)).size, 1);
        const [system, ...rest] = model.prompts.at(-1);
        assert.match(system.text, /one next step.*city: Lyon.*<\/ingat-context>$/s);
        assert.match(flat(rest), /look after my sofa\?\s+(user: )?<ingat-context>.*my sofa second-hand/s);
        assert.equal(flat(rest).match(/<ingat-context>/g).length, 1);
        for (const earlier of model.prompts.map(flat)) {
          assert.ok(flat(model.prompts.at(-1)).startsWith(earlier.slice(0, earlier.lastIndexOf("?") + 1)));
        }
        const share = reusableShare(model.prompts);
        test.diagnostic(`reusable: ${Math.round(100 * share)}%`);
        assert.ok(share >= 0.75, `${share} of the input is reusable`);
        assert.doesNotMatch(JSON.stringify(await eventsOf(ana)), /ingat-context/);
        assert.deepEqual(errors, []);
      });
    }

    it("recalls by the last few messages", async (test) => {
      const memory = await start(test);
      await memory.ana.record("Last time the seafood platter at Marius was stale.");
      const model = script("Shall I order it?", "Ordered.");
      const options = { context: { recent: 0 } };
      const say = agent({ ...memory, model, session: "chat", options });
      await say("Get the seafood platter from Marius");
      await say("Yes, go ahead.");
      assert.match(flat(model.prompts[1]), /go ahead.*was stale/s);
    });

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

    it("shows yesterday's fix once a tool fails with the same error, and for the rest of the turn", async (test) => {
      const { errors, ...memory } = await start(test);
      let [port, running] = [5432, false];
      function bash({ command }) {
        running ||= command === "docker compose up db";
        if (command === "npm test" && !running) throw new Error(`connect ECONNREFUSED 127.0.0.1:${port}`);
        if (command === "npm run lint") throw new Error("Cannot find module 'eslint'");
        return "ok";
      }
      const first = script(run("npm test"), run("docker compose up db"), run("npm test"), "They pass.");
      await agent({ ...memory, model: first, session: "monday", tools: { bash } })("Run the tests");

      [port, running] = [6543, false];
      const model = script(run("npm run lint"), run("npm test"), run("ls"), "Hm.");
      const options = { context: { maxTokens: 0 } };
      await agent({ ...memory, model, session: "tuesday", tools: { bash }, options })("Ship it");
      const shown = model.prompts.map((prompt) => flat(prompt).match(/docker compose up db/g)?.length ?? 0);
      assert.deepEqual(shown, [0, 0, 1, 1]);
      assert.doesNotMatch(JSON.stringify(await eventsOf(memory.ana)), /ingat-context/);
      assert.deepEqual(errors, []);
    });

    it("gives a session that a procedure is learned from", async (test) => {
      const steps = ["Run npm ci", "Run npm publish"];
      const procedure = { name: "Publish the package", when: "A release is due", steps };
      const memory = await start(test, { model: scriptedModel([{ when: "Publish it", procedure }]) });
      const model = script(run("npm ci"), run("npm publish"), "Published.");
      await agent({ ...memory, model, session: "chat", tools: { bash: () => "ok" } })("Publish it");
      assert.deepEqual((await memory.ana.procedures.learn("chat")).procedure.steps, steps);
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

it("OpenAI Agents: no session saves the context, and the run's history has none", async (test) => {
  for (const named of [false, true]) {
    const { ana } = await start(test);
    await ana.record("My kayak is red.");
    const [model, transcript] = [script("Red.", run("look"), "Red."), new MemorySession()];
    const say = openAiAgents({ named })({ ana, model, tools: { bash: () => "ok" } });
    await say("Which kayak?", transcript);
    const { history } = await say("Which kayak, again?", transcript);
    for (const prompt of model.prompts) assert.match(flat(prompt), /kayak is red/);
    assert.doesNotMatch(JSON.stringify([history, await transcript.getItems()]), /ingat-context/);
    assert.equal((await transcript.getItems()).length, 6);
  }
});
