import { openMemory } from "ingat";

// Keywords alone keep this example offline. Leave `embedder` out to find by meaning too.
const memory = await openMemory({ store: ":memory:", model: false, embedder: false });

const handbook = `# Handbook

## Returns

Unopened parcels can be sent back within thirty days.

## Shipping

Couriers deliver abroad in nine days.
`;
console.log(await memory.knowledge.add("help", { id: "handbook.md", text: handbook }));

// Only the passage that changed is indexed again.
console.log(await memory.knowledge.add("help", { id: "handbook.md", text: handbook.replace("thirty", "sixty") }));

const ana = memory.scope({ user_id: "ana" });
await ana.record("My parcel is still unopened.");
const { text } = await ana.context("Can I send back my parcel?", { collections: ["help"] });
console.log(text);

await memory.close();
