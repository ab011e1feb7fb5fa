import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../../src/index.ts";
import { readDataSet } from "../support/data.ts";

/** Imports real ChatGPT exports (from sanand0/openai-conversations, MIT) and compares their users' messages with the set's counts. */
export async function checkChatGpt(folder, data) {
  const memory = await openMemory({ store: ":memory:", model: false, embedder: false, worker: false });
  const rows = [];
  for (const { id, format, raw, expected } of readDataSet("imports", data).items) {
    if (format !== "chatgpt") continue;
    const [file, scope] = [join(folder, "conversations.json"), { user_id: id }];
    writeFileSync(file, `[${raw}]`);
    const { added, skipped } = await memory.import(file, { scope });
    const { items } = await memory.scope(scope).events.list({ limit: 1000 });
    const found = items.filter(({ role }) => role === "user").length;
    rows.push({ id, expected: expected.userMessages, found, events: added.events, refused: skipped.refused });
    if (found !== expected.userMessages || skipped.refused > 0) process.exitCode = 1;
  }
  await memory.close();
  console.table(rows);
}
