// The same program on version 7 of the SDK, which is installed here as `ai7`.
import assert from "node:assert/strict";
import { generateText, stepCountIs, streamText, wrapLanguageModel } from "ai7";
import { MockLanguageModelV4 } from "ai7/test";
import { memoryMiddleware, memoryTools } from "ingat/ai-sdk";
import { script } from "./support/ai-sdk-model.ts";
import { exampleMemory } from "./support/memory.ts";

const memory = await exampleMemory();
const ana = memory.scope({ user_id: "ana", app: "ai-sdk-7" });
const model = wrapLanguageModel({ model: new MockLanguageModelV4(script), middleware: memoryMiddleware(ana) });

await streamText({ model, prompt: "I live in Lyon." }).consumeStream();
await memory.settle(); // Learning runs in the background. This waits for it.

const { search } = memoryTools(ana);
const { text, steps } = await generateText({
  model,
  prompt: "Where should I eat?",
  tools: { search },
  stopWhen: stepCountIs(3),
});
console.log(text);

assert.equal(text, "Try the old town of Lyon.");
assert.match(steps[0]?.staticToolResults[0]?.output.hits[0]?.text ?? "", /I live in Lyon/);
assert.equal((await ana.events.list()).items.length, 4);
await memory.close();
