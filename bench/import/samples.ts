import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { openMemory } from "../../src/index.ts";
import { readDataSet } from "../support/data.ts";

/**
 * Imports real exports and compares their messages with the set's counts: ChatGPT's from sanand0/openai-conversations
 * (MIT), of which the user's are counted, and WhatsApp's from starkdmi/whats_json (GPL-3.0).
 */
export async function checkSamples(folder, data) {
  const memory = await openMemory({ store: ":memory:", model: false, embedder: false, worker: false });
  const rows = [];
  for (const { id, format, raw, expected } of readDataSet("imports", data).items) {
    const [file, scope] = [join(folder, "sample"), { user_id: id }];
    writeFileSync(file, format === "chatgpt" ? `[${raw}]` : raw);
    const { skipped } = await memory.import(file, { scope });
    const { items } = await memory.scope(scope).events.list({ limit: 1000 });
    const row = {
      id,
      expected: expected.userMessages ?? expected.messages,
      found: items.filter(({ role }) => format !== "chatgpt" || role === "user").length,
      speakers: new Set(items.flatMap(({ speaker }) => speaker ?? [])).size,
      "empty or marked": items.filter(({ text }) => !text.trim() || /[\ue200-\ue206\u200e]/.test(text)).length,
      refused: skipped.refused,
    };
    rows.push(row);
    if (row.found !== row.expected || row["empty or marked"] + row.refused > 0) process.exitCode = 1;
  }
  await memory.close();
  console.table(rows);
}
