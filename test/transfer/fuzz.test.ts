import { writeFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { IngatError } from "../../src/index.ts";
import { freshStore } from "../support/stores.ts";
import { asLines, exported, fileOf, scope } from "./support.ts";

const fieldNames =
  "role content id session_id user_id created_at metadata type name memory categories messages mapping current_node parent message author parts tool_calls payload results __proto__ constructor";
const field = fc.constantFrom(...fieldNames.split(" "));
const leaf = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom("user", "content", "parent", "2026-01-02", "25/03/2026", "\0", "\ud83d", 1e300, { toString: 1 }),
);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof({ maxDepth: 4 }, leaf, fc.array(tie("value"), { maxLength: 3 }), fc.dictionary(field, tie("value"))),
}));

/** An import either reports on its rows or refuses the input. Any other error is a fault of ours. */
async function expectOwnErrors(memory, source) {
  const outcome = await memory.import(source, { scope }).catch((error) => error);
  if (outcome instanceof Error) {
    expect(outcome).toBeInstanceOf(IngatError);
    expect(["invalid_input", "too_large", "store_version"], outcome.stack).toContain(outcome.code);
  }
  for (const { message } of outcome.problems ?? [])
    expect(message).not.toMatch(/Cannot (read|convert)|is not a function/);
}

const open = () => freshStore("sqlite").open({ store: ":memory:", embedder: false });

test("rows of any shape", async () => {
  const memory = await open();
  const rows = fc.array(fc.dictionary(field, value), { maxLength: 4 });
  await fc.assert(
    fc.asyncProperty(rows, (given) => expectOwnErrors(memory, given)),
    { seed: 9, numRuns: 300 },
  );
});

test("files with damaged bytes", async () => {
  const memory = await open();
  const message = { role: "user", content: "Héllo", created_at: "2026-01-02T03:04:05Z" };
  const samples = [
    'role,content,created_at\nuser,"Hé, there",25/03/2026 10:00\nassistant,Hi,26/03/2026\n',
    asLines([message, { messages: [message] }]),
    JSON.stringify({ results: [{ id: "m", memory: "Likes tea", user_id: "ana" }, message] }, null, 1),
  ];
  const path = fileOf("");
  const edit = fc.tuple(fc.nat(), fc.nat(5), fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('",\n{[]}\\'))));
  const property = fc.asyncProperty(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }), (sample, edits) => {
    const bytes = [...Buffer.from(sample)];
    for (const [at, removed, byte] of edits) bytes.splice(at % bytes.length, removed, byte);
    writeFileSync(path, Buffer.from(bytes));
    return expectOwnErrors(memory, path);
  });
  await fc.assert(property, { seed: 9, numRuns: 200 });
});

test("an export with any one field replaced", async () => {
  const source = await open();
  const ana = source.scope(scope);
  await ana.record({ id: "e", text: "Hello", session: "s" });
  await ana.memories.create("Likes tea");
  await ana.entities.set("Tofu", { attributes: { colour: "grey" } });
  await ana.values.put("k", 1);
  await source.knowledge.add("help", { id: "a", text: "Returns" });
  const records = await exported(source);
  const memory = await open();
  let run = 0;
  const property = fc.asyncProperty(fc.nat(), fc.nat(), fc.boolean(), leaf, async (which, key, deep, replacement) => {
    const damaged = structuredClone(records);
    const record = damaged[which % damaged.length];
    const holder = (deep && record.revisions?.[0]) || record;
    const keys = Object.keys(holder);
    holder[keys[key % keys.length]] = replacement;
    await expectOwnErrors(await memory.banks.open(`b${run++}`), damaged);
  });
  await fc.assert(property, { seed: 9, numRuns: 150 });
});
