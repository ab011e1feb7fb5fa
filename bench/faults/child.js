// A writer or a worker that the benchmark kills. It runs the built package, which starts sooner than the source.
import { writeSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { openMemory } from "ingat";
import { hashEmbedder } from "ingat/testing";

const { role, name, location, modelUrl, padding } = JSON.parse(process.argv[2]);
const say = (kind, detail = "") => writeSync(1, `${kind} ${detail}\n`);
const fault = (error) => say("error", error.code ?? error.name);

const model = role === "worker" && { url: modelUrl, name: "unreliable", timeoutMs: 1000, contextTokens: 32_000 };
let memory;
while (!memory) {
  memory = await openMemory({ ...location, model, embedder: hashEmbedder({ dimensions: 32 }), onError: fault }).catch(
    async (error) => {
      fault(error);
      await sleep(200);
    },
  );
}
say("ready");

for (let count = 0; ; count++) {
  await sleep(role === "writer" ? 25 : 300);
  try {
    if (role === "worker") {
      await memory.retry();
      continue;
    }
    const [id, user] = [`${name}n${count}k`, `user${count % 6}`];
    await memory
      .scope({ user })
      .record({ id, text: `I own a ${id}`, payload: "x".repeat(padding) }, { learn: { flush: "now" } });
    say("stored", `${user} ${id}`);
  } catch (error) {
    fault(error);
  }
}
