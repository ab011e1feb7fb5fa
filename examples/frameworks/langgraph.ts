import "./support/no-tracing.ts";
import assert from "node:assert/strict";
import { Annotation, START, StateGraph } from "@langchain/langgraph";
import { IngatStore } from "ingat/langgraph";
import { exampleMemory } from "./support/memory.ts";

const memory = await exampleMemory();
const store = new IngatStore(memory, { namespaces: [["notes", "{user_id}"]] });

const State = Annotation.Root({ user: Annotation<string>, said: Annotation<string>, recalled: Annotation<string> });
const graph = new StateGraph(State)
  .addNode("recall", async ({ user, said }, { store }) => {
    const [best] = (await store?.search(["notes", user], { query: said, limit: 1 })) ?? [];
    await store?.put(["notes", user], crypto.randomUUID(), { text: said });
    return { recalled: best?.value.text };
  })
  .addEdge(START, "recall")
  .compile({ store });

await graph.invoke({ user: "lea", said: "I drink green tea." });
await graph.invoke({ user: "lea", said: "My kayak is red." });
const { recalled } = await graph.invoke({ user: "lea", said: "What colour is my kayak?" });
console.log(recalled);
assert.equal(recalled, "My kayak is red.");

// The pattern put these items in Lea's scope, so erasing her reaches them.
await memory.forget({ containing: { user_id: "lea" } });
assert.deepEqual(await store.search(["notes"]), []);
await memory.close();
