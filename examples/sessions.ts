// A session as working memory: a transcript, state, and a window that fits a budget.
import { openMemory } from "ingat";
import { scriptedModel } from "ingat/testing";

const model = scriptedModel([{ when: "Lisbon", summary: ["I want a train to Lisbon on Friday"] }]);
const memory = await openMemory({ store: ":memory:", model, embedder: false });
const chat = memory.scope({ user_id: "ana" }).session("trip");

await chat.append("I want a train to Lisbon on Friday, and I would rather not leave before it is light.");
await chat.append({
  role: "assistant",
  text: "Of course. Do you mind changing trains, and do you need a return ticket?",
});
await chat.append(
  [
    "One way, and direct.",
    { type: "tool_call", role: "assistant", payload: { callId: "1", name: "timetable" } },
    { role: "tool", payload: { callId: "1", trains: ["09:30", "14:05"] } },
    { role: "assistant", text: "There is one at 09:30 and one at 14:05." },
  ],
  { state: { step: "choose a train" } },
);
console.log("State:", await chat.state());

// The first window that leaves turns out queues their summary, and does not wait for it.
await chat.window({ maxTokens: 90 });
await memory.settle();
const { summary, turns, omitted, tokens } = await chat.window({ maxTokens: 90 });
console.log(`In place of ${omitted} turns: ${summary}`);
for (const { role, text, payload } of turns) console.log(`${role}: ${text || JSON.stringify(payload)}`);
console.log(`${tokens} of 90 tokens`);

await memory.close();
