// What rewriting a SQLite file adds to each erasure, as the file grows.
import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { monitorEventLoopDelay } from "node:perf_hooks";
import { parseArgs } from "node:util";
import { openMemory } from "../../src/index.ts";
import { hashEmbedder } from "../../src/testing/index.ts";

const { values: flags } = parseArgs({ options: { events: { type: "string", default: "1000,10000,50000" } } });

const folder = mkdtempSync(join(tmpdir(), "ingat-erase-"));
const store = join(folder, "ingat.db");
const embedder = hashEmbedder({ dimensions: 384 });
const memory = await openMemory({ store, model: false, embedder, worker: false });
const perScope = 500;
const rows = [];
let stored = 0;
try {
  for (const events of flags.events.split(",").map(Number)) {
    for (; stored < events; stored += perScope) {
      const notes = Array.from({ length: perScope }, (_, n) => ({ id: `e${n}`, text: `Parcel ${stored + n} left` }));
      await memory.scope({ user_id: String(stored) }).record(notes, { learn: false });
    }
    await memory.settle();
    const delay = monitorEventLoopDelay();
    const times = [];
    delay.enable();
    for (const id of ["e0", "e1", "e2"]) {
      const start = performance.now();
      await memory.scope({ user_id: String(stored - perScope) }).forget({ events: [id] });
      times.push(performance.now() - start);
    }
    delay.disable();
    rows.push({
      events: stored,
      "file, MB": Math.round(statSync(store).size / 1e6),
      "forget, median ms": Math.round(times.sort((a, b) => a - b)[1]),
      "longest stall of the event loop, ms": Math.round(delay.max / 1e6),
    });
  }
  console.table(rows);
} finally {
  await memory.close();
  rmSync(folder, { recursive: true });
}
