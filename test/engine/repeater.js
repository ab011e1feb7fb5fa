// A second process that says one thing three times at once, when it is told to.
import { once } from "node:events";
import { openMemory } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const { location, said } = JSON.parse(process.argv[2]);
const model = scriptedModel([{ when: said, facts: [said] }]);
const memory = await openMemory({ ...location, model, embedder: false, worker: false });
const ana = memory.scope({ user_id: "ana" });
process.send("ready");
await once(process, "message");
await Promise.all([ana.remember(said), ana.memories.create(said), ana.remember(said)]);
await memory.close();
process.disconnect();
