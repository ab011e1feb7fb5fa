import { expect, it } from "vitest";
import { manualClock } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const scopes = ["a", "b", "c"].map((app) => ({ user_id: "ana", app }));

eachStore("two processes", ({ fresh }) => {
  it("share a round of maintenance without doing anything twice", async () => {
    const store = fresh();
    const options = { clock: manualClock(), embedder: false };
    const both = [await store.open(options), await store.open(options)];
    await both[0].configure({ retention: { endSessionsAfter: "1h" } });
    for (const scope of scopes) {
      await both[0].scope(scope).session("s").append("Old");
      await both[0].scope(scope).record("Brief", { ttl: "1d" });
    }
    options.clock.advance("200d");
    const reports = await Promise.all(both.map((memory) => memory.maintain()));
    const total = (count) => count(reports[0]) + count(reports[1]);
    expect([total((r) => r.sessionsEnded), total((r) => r.archived.events), total((r) => r.expired.events)]).toEqual([
      3, 3, 3,
    ]);
    expect((await both[0].status()).jobs.filter(({ kind }) => kind === "summarize")).toHaveLength(3);
  });

  it("erase one person at once while another is being written to", async () => {
    const store = fresh();
    const both = [await store.open({ embedder: false }), await store.open({ embedder: false })];
    for (const scope of scopes) await both[0].scope(scope).record("ZORVAK");
    const budi = both[1].scope({ user_id: "budi" }).session("s");
    const [first, second] = await Promise.all([
      both[0].forget({ containing: { user_id: "ana" } }),
      both[1].forget({ text: "zorvak" }),
      ...Array.from({ length: 10 }, (_, n) => budi.append(`Turn ${n}`)),
    ]);
    expect(first.events + second.events).toBe(3);
    expect(await store.dump()).not.toContain("ZORVAK");
    expect((await budi.transcript()).items).toHaveLength(10);
  });
});
