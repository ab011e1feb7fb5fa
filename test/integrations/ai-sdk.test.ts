import {
  APICallError,
  generateText,
  simulateReadableStream,
  stepCountIs,
  streamText,
  tool,
  wrapLanguageModel,
} from "ai";
import { MockLanguageModelV3 } from "ai/test";
import { expect, it, vi } from "vitest";
import { z } from "zod";
import { memoryMiddleware, memoryTools } from "../../src/integrations/ai-sdk/index.ts";
import { eachStore } from "../support/stores.ts";
import { failingMemory, learner, profiles, said, withOutage } from "./support.ts";

const usage = { inputTokens: { total: 1 }, outputTokens: { total: 1 } };
const calls = (toolName, input = {}) => ({
  type: "tool-call",
  toolCallId: "1",
  toolName,
  input: JSON.stringify(input),
});
const weather = tool({ inputSchema: z.object({}), execute: async () => "sunny" });

/** Gives each reply in turn, and the last from then on. A reply is a text, a list of parts or an error. */
function chatModel(...replies) {
  function next() {
    const reply = replies.length > 1 ? replies.shift() : replies[0];
    if (reply instanceof Error) throw reply;
    const content = typeof reply === "string" ? [{ type: "text", text: reply }] : reply;
    return { content, finishReason: { unified: content.at(-1).type === "tool-call" ? "tool-calls" : "stop" }, usage };
  }
  const streamed = (part) =>
    part.type === "text"
      ? [
          { type: "text-start", id: "t" },
          ...part.text.split(/(?= )/).map((delta) => ({ type: "text-delta", id: "t", delta })),
          { type: "text-end", id: "t" },
        ]
      : part;
  return new MockLanguageModelV3({
    doGenerate: async () => ({ ...next(), warnings: [] }),
    async doStream() {
      const { content, ...end } = next();
      return { stream: simulateReadableStream({ chunks: [...content.flatMap(streamed), { type: "finish", ...end }] }) };
    },
  });
}

const wrap = (model, scoped, options) =>
  wrapLanguageModel({ model, middleware: memoryMiddleware(scoped, { timeoutMs: 60_000, ...options }) });
const turns = (...texts) => texts.map((content, i) => ({ role: i % 2 ? "assistant" : "user", content }));
const modes = {
  generate: async (call) => (await generateText(call)).text,
  stream: (call) => streamText({ ...call, onError() {} }).text,
};

eachStore("The AI SDK middleware", ({ open }) => {
  async function start(options) {
    const memory = await open(options);
    return { memory, ana: memory.scope({ user_id: "ana" }) };
  }

  for (const [mode, ask] of Object.entries(modes)) {
    const promptsOf = (model) => [...model.doGenerateCalls, ...model.doStreamCalls].map(({ prompt }) => prompt);

    it(`gives a second conversation what the first taught, and stores none of it again (${mode})`, async () => {
      const { memory, ana } = await start({ model: learner(), profiles });
      await ask({ model: wrap(chatModel("Good to know."), ana), prompt: "I live in Lyon" });
      await memory.settle();
      const model = chatModel("Try a bouchon. <ingat-context>echoed</ingat-context>");
      await ask({ model: wrap(model, ana), system: "Be brief.", prompt: "Where should I eat?" });
      const [system, ...rest] = promptsOf(model)[0];
      expect(system.content).toMatch(/^Be brief\.\n\n<ingat-context>.*city: Lyon/s);
      expect(rest).toHaveLength(1);
      expect(await said(ana)).toEqual([
        "user: I live in Lyon",
        "assistant: Good to know.",
        "user: Where should I eat?",
        "assistant: Try a bouchon.",
      ]);
    });

    it(`recalls once and records once across a retry and a tool step (${mode})`, async () => {
      const { ana } = await start();
      await ana.record("The weather matters to me.");
      const context = vi.spyOn(ana, "context");
      const busy = new APICallError({ message: "busy", statusCode: 429, responseHeaders: { "retry-after-ms": "1" } });
      const model = chatModel(busy, [{ type: "text", text: "Checking." }, calls("weather")], "It is sunny.");
      await ask({
        model: wrap(model, ana),
        prompt: "How is the weather?",
        tools: { weather },
        stopWhen: stepCountIs(3),
      });
      expect(context).toHaveBeenCalledOnce();
      expect(promptsOf(model).map((prompt) => JSON.stringify(prompt).includes("matters"))).toEqual([true, true, true]);
      expect((await said(ana)).slice(1)).toEqual([
        "user: How is the weather?",
        "tool: weather",
        "assistant: It is sunny.",
      ]);
    });
  }

  it("leaves messages that are marked for caching as they are", async () => {
    const { ana } = await start({ profiles });
    await ana.setProfile("user", { city: "Lyon" });
    await ana.record("My kayak is red.");
    const providerOptions = { anthropic: { cacheControl: { type: "ephemeral" } } };
    const [system, user] = [
      { role: "system", content: "Be brief.", providerOptions },
      { role: "user", content: [{ type: "text", text: "Which kayak?" }], providerOptions },
    ];
    const model = chatModel("Red.");
    await generateText({ model: wrap(model, ana), system, messages: [user] });
    expect(model.doGenerateCalls[0].prompt).toMatchObject([
      system,
      { role: "system", content: expect.stringContaining("Lyon") },
      user,
      { role: "user", content: [{ text: expect.stringContaining("My kayak is red") }] },
    ]);
  });

  it('records a resent history once, and a second "yes" twice', async () => {
    const { ana } = await start();
    const histories = [turns("yes"), turns("yes", "Sure?", "yes")];
    for (const messages of [...histories, ...histories]) {
      await generateText({ model: wrap(chatModel("Sure?"), ana), messages });
    }
    expect(await said(ana)).toEqual(["user: yes", "assistant: Sure?", "user: yes", "assistant: Sure?"]);
  });

  it("takes the same opening words as new once another conversation has been held", async () => {
    const { memory, ana } = await start({ model: learner(), profiles });
    for (const city of ["Lyon", "Nice", "Lyon", "Lyon"]) {
      await generateText({ model: wrap(chatModel("Noted."), ana), prompt: `I live in ${city}` });
      await memory.settle();
    }
    expect((await said(ana)).filter((line) => line.startsWith("user"))).toHaveLength(3);
    expect(await ana.profile("user")).toEqual({ city: "Lyon" });
  });

  it.each([1, 2, 3])("records every turn of a history that is trimmed to %i messages, and no retry", async (kept) => {
    const { ana } = await start();
    const texts = ["Lyon", "Nice", "Lyon", "Nice", "Lyon"].map((city) => `I live in ${city}`);
    const history = [];
    for (const content of texts) {
      history.push({ role: "user", content });
      const messages = history.slice(-kept);
      await generateText({ model: wrap(chatModel(new Error("no")), ana), messages }).catch(() => {});
      await generateText({ model: wrap(chatModel("Noted."), ana), messages });
      history.push({ role: "assistant", content: "Noted." });
    }
    expect(await said(ana)).toEqual(history.map(({ role, content }) => `${role}: ${content}`));
  });

  it("keeps an erased message erased when it is resent in a shorter history", async () => {
    const { ana } = await start();
    const messages = turns("Hello", "Hi.", "How are you?", "Well.", "My PIN is 4417");
    await generateText({ model: wrap(chatModel("Noted."), ana), messages });
    await ana.forget({ text: "4417" });
    await generateText({ model: wrap(chatModel("Noted."), ana), messages: messages.slice(-3) });
    expect(await said(ana)).toEqual(["assistant: Noted."]);
  });

  it.each([false, true])("records a turn once memory is back, in order (answers lost: %s)", async (answersLost) => {
    const { memory, ana } = await start({ model: learner(), profiles });
    const outage = Object.assign(withOutage(memory), { down: true, answersLost });
    await generateText({ model: wrap(chatModel("Good."), outage.scope()), prompt: "I live in Lyon" });
    outage.down = false;
    await generateText({ model: wrap(chatModel("Fine."), outage.scope()), prompt: "I live in Nice" });
    await memory.settle();
    expect(await said(ana)).toEqual([
      "user: I live in Lyon",
      "assistant: Good.",
      "user: I live in Nice",
      "assistant: Fine.",
    ]);
    expect(await ana.profile("user")).toEqual({ city: "Nice" });
  });

  it("records the last turn after an outage, though no other follows", async () => {
    const { memory, ana } = await start();
    const outage = Object.assign(withOutage(memory), { down: true });
    await generateText({ model: wrap(chatModel("Bye."), outage.scope()), prompt: "Goodbye" });
    outage.down = false;
    await expect.poll(() => said(ana), { timeout: 20_000 }).toEqual(["user: Goodbye", "assistant: Bye."]);
  });

  for (const [mode, ask] of Object.entries(modes)) {
    it(`does not take a model's words for the user's, from a chain or a sub-agent (${mode})`, async () => {
      const { ana } = await start();
      const [task, draft] = ["I am a pilot, so find me a hangar", "I have flown for twenty years."];
      const delegate = tool({
        inputSchema: z.object({ task: z.string() }),
        execute: ({ task }) => ask({ model: wrap(chatModel("Found."), ana), prompt: `Task: ${task}` }),
      });
      const model = wrap(chatModel([calls("delegate", { task })], draft), ana);
      const prompt = await ask({ model, prompt: "Invent a pilot", tools: { delegate }, stopWhen: stepCountIs(2) });
      await ask({ model: wrap(chatModel("Polished."), ana), prompt });
      await ask({ model: wrap(chatModel("Oh."), ana), prompt: `${draft} So have I.` });
      const own = (await said(ana)).filter((line) => line.startsWith("user"));
      expect(own).toEqual(["user: Invent a pilot", "user: So have I."]);
    });
  }

  it("records calls that the provider ran, and those that ended the turn before", async () => {
    const { ana } = await start();
    const web = { ...calls("web", { q: "rain" }), toolCallId: "2", providerExecuted: true, dynamic: true };
    const found = { type: "tool-result", toolCallId: "2", toolName: "web", result: "none", dynamic: true };
    const model = wrap(chatModel([calls("weather")], [web, found, { type: "text", text: "Dry." }]), ana);
    const { response } = await generateText({ model, prompt: "Weather?", tools: { weather } });
    await generateText({ model, messages: [...turns("Weather?"), ...response.messages, ...turns("And rain?")] });
    expect(await said(ana)).toEqual([
      "user: Weather?",
      "tool: weather",
      "user: And rain?",
      'tool: web: {"q":"rain"}',
      "assistant: Dry.",
    ]);
  });

  it("keeps no copy of what its own tools were given or found, under any name", async () => {
    const { ana } = await start();
    const { remember, search } = memoryTools(ana);
    const model = wrap(chatModel([calls("save", { text: "Zebra" })], [calls("find", { query: "Zebra" })], "Ok"), ana);
    await generateText({ model, prompt: "Hi", tools: { save: remember, find: search }, stopWhen: stepCountIs(3) });
    expect((await ana.events.list({ types: ["tool_call"] })).items).toEqual([]);
  });

  it("keeps the user's message, and not the reply, when the model fails or its stream does", async () => {
    const { ana } = await start();
    await expect(generateText({ model: wrap(chatModel(new Error("no")), ana), prompt: "one" })).rejects.toThrow("no");
    const broken = chatModel([
      { type: "text", text: "Half a" },
      { type: "error", error: new Error("cut") },
    ]);
    await modes.stream({ model: wrap(broken, ana), prompt: "two" });
    expect(await said(ana)).toEqual(["user: one", "user: two"]);
  });

  it.each(["error", "content-filter"])("does not record a reply that ends with %s", async (unified) => {
    const { ana } = await start();
    const reply = { content: [{ type: "text", text: "Half" }], finishReason: { unified }, usage, warnings: [] };
    await generateText({ model: wrap(new MockLanguageModelV3({ doGenerate: async () => reply }), ana), prompt: "one" });
    expect(await said(ana)).toEqual(["user: one"]);
  });

  it("records in the session, repeats no turn that the prompt holds, and never records examples", async () => {
    const { ana } = await start();
    const model = chatModel("Fine.");
    const history = turns("I am a made-up example", "So you are.", "I paddle a kayak");
    await generateText({ model: wrap(model, ana, { session: "s" }), messages: history });
    const messages = [...history, ...turns("", "Fine.", "Which kayak?").slice(1)];
    await generateText({ model: wrap(model, ana, { session: "s", record: false }), messages });
    expect(JSON.stringify(model.doGenerateCalls[1].prompt).match(/I paddle a kayak/g)).toHaveLength(1);
    await generateText({ model: wrap(model, ana, { session: "s", record: false }), messages: messages.slice(-2) });
    expect(JSON.stringify(model.doGenerateCalls[2].prompt)).toContain("I paddle a kayak");
    expect((await ana.session("s").transcript()).items.map(({ text }) => text)).toEqual(["I paddle a kayak", "Fine."]);
  });

  it("lets the model remember and search with tools", async () => {
    const { ana } = await start({ model: learner(), profiles });
    const model = chatModel(
      [calls("remember", { text: "I live in Lyon" })],
      [calls("search", { query: "Lyon" })],
      "Ok",
    );
    const { steps } = await generateText({ model, prompt: "Hi", tools: memoryTools(ana), stopWhen: stepCountIs(3) });
    expect(steps[0].toolResults[0].output.learned.map(({ kind }) => kind).sort()).toEqual(["fact", "profile"]);
    expect(steps[1].toolResults[0].output.hits[0]).toMatchObject({ text: "I live in Lyon" });
    expect(JSON.stringify(model.doGenerateCalls[0].tools)).not.toContain('"scope"');
  });
});

for (const fault of ["down", "slow"]) {
  it.each(Object.keys(modes))(`goes on with the turn while memory is ${fault} (%s)`, async (mode) => {
    const { ana, errors } = await failingMemory(fault);
    const model = wrap(chatModel([calls("search", { query: "x" })], "Hello."), ana, { timeoutMs: 20 });
    const tools = memoryTools(ana, { timeoutMs: 20 });
    expect(await modes[mode]({ model, prompt: "Hi", tools, stopWhen: stepCountIs(2) })).toBe("Hello.");
    expect(errors.length).toBeGreaterThanOrEqual(3);
    expect(errors.every((error) => error.retryable)).toBe(true);
  });
}

it("refuses the whole memory and a misspelt option at once", async () => {
  const { memory, ana } = await failingMemory("down");
  expect(() => memoryMiddleware(memory)).toThrow(/takes one scope/);
  expect(() => memoryMiddleware(ana, { sesion: "s" })).toThrow(/sesion/);
});
