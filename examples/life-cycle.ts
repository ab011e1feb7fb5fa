// Half a year in a moment: a session is summarized, a code expires, and an unused fact is archived.
import { openMemory } from "ingat";
import { manualClock, scriptedModel } from "ingat/testing";

const clock = manualClock();
const model = scriptedModel([{ when: "boiler", summary: ["The boiler will be serviced on Monday"] }]);
const memory = await openMemory({ store: ":memory:", model, embedder: false, clock, worker: false });
const ana = memory.scope({ user_id: "ana" });

const call = ana.session("call");
await call.append(["Hello!", "The boiler will be serviced on Monday, if that suits you."]);
await call.end({ wait: true });
console.log("Summary:", (await call.summary())?.value);

await ana.memories.create("The door code is 4417", { ttl: "7d" });
const oboe = await ana.memories.create("I play the oboe");

clock.advance("180d");
console.log(await memory.maintain());
console.log("Active:", (await ana.search("oboe")).length);
console.log("With the archive:", (await ana.search("oboe", { archived: true })).length);

await ana.restore({ memories: [oboe.id] });
console.log("Restored:", (await ana.search("oboe")).length);

await memory.close();
