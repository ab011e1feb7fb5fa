import { z } from "zod";
import { openMemory } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

export const filledProfile = { city: "Lyon", allergies: ["cashews"] };

/** Runs the README's quick start on a model, and returns the profile. */
export async function quickStart(model) {
  const errors = [];
  const memory = await openMemory({
    store: ":memory:",
    profiles: { user: z.object({ city: z.string(), allergies: z.array(z.string()) }) },
    model,
    embedder: false,
    worker: false,
    onError: (error) => errors.push(error),
  });
  try {
    const ana = memory.scope({ user_id: "ana" });
    await ana.record(["I moved to Lyon last month.", "I'm allergic to cashews."]);
    await memory.settle();
    if (errors.length > 0) throw errors[0];
    return await ana.profile("user");
  } finally {
    await memory.close();
  }
}

/** Each request of the quick start, with the right reply to it. */
export async function rightReplies() {
  const scripted = scriptedModel([
    { when: "Lyon", facts: ["I moved to Lyon"], profiles: { user: { city: "Lyon" } }, confirms: true },
    {
      when: "cashews",
      facts: ["I'm allergic to cashews"],
      profiles: { user: { allergies: ["cashews"] } },
      confirms: true,
    },
  ]);
  const exchanges = [];
  async function generate(request) {
    const reply = await scripted.generate(request);
    exchanges.push({ ...request, reply: JSON.stringify(asSaid(JSON.parse(reply.text), request.schema)) });
    return reply;
  }
  await quickStart({ ...scripted, generate });
  return exchanges;
}

/** A grammar has a model say every key, in the schema's order, so what a script leaves out is said plainly. */
function asSaid(value, schema) {
  if (value === undefined)
    return schema.enum?.[0] ?? { array: [], string: "", boolean: false, integer: 0 }[schema.type];
  if (Array.isArray(value)) return value.map((item) => asSaid(item, schema?.items));
  if (!schema?.properties) return value;
  const keys = new Set([...Object.keys(schema.properties), ...Object.keys(value)]);
  return Object.fromEntries([...keys].map((key) => [key, asSaid(value[key], schema.properties[key])]));
}
