// One measured step of main.ts: import or export, STORE, FILE.
import { createWriteStream } from "node:fs";
import { pipeline } from "node:stream/promises";
import { openMemory } from "../../src/index.ts";

const [step, store, file] = process.argv.slice(2);
const memory = await openMemory({ store, model: false, embedder: false, worker: false });
// Loading the importers is not part of the work.
await memory.import([]);

let heap = 0;
function sampleHeap() {
  globalThis.gc();
  heap = Math.max(heap, process.memoryUsage().heapUsed / 1e6);
}
let tenths = 0;
function onProgress({ task, done, total }) {
  if (task !== "Importing" || done < ((tenths + 1) * total) / 10) return;
  tenths++;
  sampleHeap();
}

let events = 0;
async function* lines() {
  for await (const record of memory.export()) {
    if (record.record === "event") events++;
    if (record.record === "scope") sampleHeap();
    yield `${JSON.stringify(record)}\n`;
  }
}

const [started, cpuBefore] = [performance.now(), process.cpuUsage()];
if (step === "import") events = (await memory.import(file, { onProgress })).added.events;
else await pipeline(lines, createWriteStream(file));
const seconds = (performance.now() - started) / 1000;
const { user, system } = process.cpuUsage(cpuBefore);
await memory.close();
console.log(JSON.stringify({ events, seconds, cpu: user + system, heap, rss: process.resourceUsage().maxRSS / 1000 }));
