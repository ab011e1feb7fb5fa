import { scriptedModel } from "../../src/testing/index.ts";

export const ana = { user_id: "ana" };
export const bob = { user_id: "bob" };

export const worldModel = () =>
  scriptedModel([
    { when: "Lyon", facts: ["I live in Lyon"] },
    { when: "FOREIGN", facts: ["I ride a FOREIGN bicycle", "I own nine yachts"] },
  ]);

/** Fills the default bank with one of everything. All that is not Ana's holds the word FOREIGN. */
export async function seedWorld(runtime) {
  const send = (name, input, scope = undefined) => runtime.send(name, { bank: "default", scope, input });
  const schema = { type: "object", properties: { city: { type: "string" } } };
  await send("open", { profiles: { user: { schema } } });
  await send("configure", { metadata: { owner: "FOREIGN" } });
  await send("knowledge.add", { collection: "docs", documents: [{ id: "doc", text: "A FOREIGN guide to Lyon" }] });
  await send("remember", { events: [{ id: "theirs", text: "I ride a FOREIGN bicycle" }] }, bob);
  await send("memories.create", { id: "their-fact", text: "Lyon is FOREIGN to me" }, bob);
  await send("record", { events: [{ text: "Lyon" }] }, { team: "FOREIGN" });

  const turns = [
    { id: "event", text: "I live in Lyon" },
    { type: "tool_call", role: "assistant", text: "book_train to Lyon" },
    { role: "assistant", text: "The train is booked" },
  ];
  await send("sessions.append", { id: "chat", events: turns }, ana);
  await send("setProfile", { id: "user", values: { city: "Lyon" } }, ana);
  await send("memories.create", { id: "fact", text: "I like tea" }, ana);
  const { id: procedureId } = await send("procedures.create", procedure, ana);
  await send("values.put", { key: "key", value: 1 }, ana);
  for (const entity of ["Dewi", "Tom"]) await send("entities.set", { entity }, ana);
  const { id: merged } = await send("entities.set", { entity: "Tommy" }, ana);
  await send("entities.merge", { entity: "Tommy", into: "Tom" }, ana);
  const [{ id: revision }] = await send("history", { memory: "fact" }, ana);
  return { revision, merged, procedureId };
}

export const procedure = { name: "Book a train", when: "A trip to Lyon", steps: ["Pick a day", "Pay"] };
