import { type MemoryOptions, openMemory } from "../../src/index.ts";
import { hashEmbedder } from "../../src/testing/index.ts";
import type { Crowd } from "./crowd.ts";

async function all<Item>(
  list: (options: { limit: number; cursor?: string }) => Promise<{ items: Item[]; next?: string }>,
): Promise<Item[]> {
  const items: Item[] = [];
  for (let cursor: string | undefined; ; ) {
    const page = await list({ limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
    if (!cursor) return items;
  }
}

/** Drains the queue on a model that behaves, then checks that each event gave one fact with one revision. */
export async function audit(location: MemoryOptions, modelUrl: string, { stored }: Crowd) {
  const model = { url: modelUrl, name: "unreliable", contextTokens: 32_000 };
  const memory = await openMemory({ ...location, model, embedder: hashEmbedder({ dimensions: 32 }), worker: false });
  await memory.retry();
  const { pending, failed } = await memory.settle();
  const found = {
    lost: 0,
    unlearned: 0,
    learnedTwice: 0,
    leftInQueue: pending.jobs + failed.jobs + (await memory.status()).unembedded,
  };
  for (const user of new Set(stored.map((write) => write.user))) {
    const scope = memory.scope({ user });
    const claims = new Map((await all((page) => scope.events.list(page))).map((event) => [event.id, 0]));
    for (const fact of await all((page) => scope.memories.list(page))) {
      for (const { quotes } of await scope.history({ memory: fact.id })) {
        for (const { event } of quotes) claims.set(event, (claims.get(event) ?? 0) + 1);
      }
    }
    for (const { id } of stored.filter((write) => write.user === user)) {
      const [hit] = await scope.search(id, { kinds: ["event"], limit: 1 });
      if (hit?.id !== id) found.lost++;
    }
    found.unlearned += [...claims.values()].filter((count) => count === 0).length;
    found.learnedTwice += [...claims.values()].filter((count) => count > 1).length;
  }
  await memory.close();
  return found;
}
