// A password is never stored, and an erased code takes along what was learned from it.
import { openMemory } from "ingat";
import { scriptedModel } from "ingat/testing";

const model = scriptedModel([
  { when: "locker", facts: ["Rina's locker code is 7Q2K"] },
  { when: "cello", facts: ["Rina teaches cello"] },
]);
const memory = await openMemory({ store: ":memory:", model, embedder: false, redact: "secrets" });
const ana = memory.scope({ user_id: "ana" });

await ana.record({ id: "login", text: "Log in with password=hunter2 please" });
console.log((await ana.events.get("login")).text);

await ana.remember(["Rina's locker code is 7Q2K", "Rina teaches cello"]);
const { events, memories } = await ana.forget({ text: "7Q2K", dryRun: true });
console.log(`Would erase: events ${events}, memories ${memories}`);
await ana.forget({ text: "7Q2K" });
console.log(
  "Left:",
  (await ana.memories.list()).items.map(({ text }) => text),
);

await memory.forget({ containing: { user_id: "ana" } });
console.log("Scopes:", await memory.scopes());

await memory.close();
