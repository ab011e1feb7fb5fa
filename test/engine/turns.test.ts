import { readlinkSync } from "node:fs";
import { expect, it, onTestFinished, vi } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";

vi.mock("node:fs", async (original) => {
  const fs = await original();
  return { ...fs, readlinkSync: vi.fn(fs.readlinkSync) };
});

const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 20 });
const shown = (request) => JSON.parse(request.messages.at(-1).content).messages?.filter(({ old }) => !old) ?? [];
const ana = { user_id: "ana" };
const now = { learn: { flush: "now" } };
/** Each session is a step of its own. */
const sessions = (text, count) => Array.from({ length: count }, (_, n) => ({ text, session: `s${n}` }));

eachStore(
  "the worker",
  ({ open }) => {
    async function busyWorker() {
      const [asked, answer] = [gate(), gate()];
      const clock = manualClock();
      const model = scriptedModel(async () => {
        asked.open();
        await answer.opened;
        return [];
      });
      const memory = await open({ model, clock, worker: { concurrency: 1 } });
      await memory.scope({ user_id: "budi" }).record(sessions("An old note", 5), now);
      await asked.opened;
      clock.advance(1);
      return { memory, clock, answer, order: () => model.calls.map((call) => shown(call)[0].text) };
    }

    it("gives other scopes their turn during a long job", async () => {
      const { memory, answer, order } = await busyWorker();
      await memory.scope(ana).record("A new note", now);
      answer.open();
      await eventually(() => expect(order()).toHaveLength(6));
      expect(order()[1]).toBe("A new note");
    });

    it("serves a call that waits before the backlog", async () => {
      const { memory, clock, answer, order } = await busyWorker();
      for (let n = 0; n < 8; n++) await memory.scope({ user_id: `u${n}` }).record("An old note", now);
      clock.advance(1);
      const remembered = memory.scope(ana).remember("A new note");
      await eventually(async () => expect((await memory.status()).pending.jobs).toBe(10));
      await memory.scope(ana).search("note");
      answer.open();
      await remembered;
      expect(order().indexOf("A new note")).toBeLessThan(8);
    });

    it("finishes a batch whose whole reply is always cut off, by reading less at a time", async () => {
      const clock = manualClock();
      const model = scriptedModel((request) => (shown(request).length > 2 ? '{"facts":[{"text":"I fi' : []));
      const memory = await open({ model, clock });
      await memory.scope(ana).record(Array.from({ length: 8 }, (_, n) => `I filed report ${n}`));
      for (let round = 0; round < 8; round++) {
        await memory.settle();
        clock.advance("1h");
      }
      expect(await memory.settle()).toMatchObject({ pending: { jobs: 0 }, failed: { jobs: 0 } });
    });

    it("tells a waiting call of a failure that follows a step that worked", async () => {
      const clock = manualClock();
      let down = true;
      const model = scriptedModel(() => [{ when: down ? "keep" : "hens", error: "503" }]);
      const scope = (await open({ model, clock })).scope(ana);
      const events = ["bees", "hens"].map((id) => ({ id, session: id, text: `I keep ${id}` }));
      await expect(scope.remember(events)).rejects.toMatchObject({ code: "model_unavailable" });
      down = false;
      await expect(scope.remember(events, { signal: AbortSignal.timeout(20_000) })).rejects.toMatchObject({
        code: "model_unavailable",
      });
    });
  },
  { client: false },
);

it.runIf(process.platform === "linux")("waits for the lease of a container that has this one's host name", async () => {
  async function leasesIn(namespace) {
    vi.resetModules();
    readlinkSync.mockReturnValue(namespace);
    return import("../../src/engine/queue/lease.ts").finally(() => readlinkSync.mockReset());
  }
  const [here, there] = [await leasesIn("pid:[1]"), await leasesIn("pid:[2]")];
  const { openRuntime } = await import("../../src/api/open.ts");
  const { engine, close } = await openRuntime({ store: ":memory:", model: false, embedder: false, worker: false });
  onTestFinished(close);
  const { db } = engine.store;
  await (await import("../../src/engine/banks.ts")).openBank({ engine, bank: "b" }, {});
  const scope = await (await import("../../src/store/scopes.ts")).lockOrCreateScope(db, "b", "#", 0);
  const { token, release } = await there.takeLease(engine, scope, () => {});
  await release();
  // Linux gives no process an id above 2 ** 22.
  const held = { lease: token.replace(`:${process.pid}:`, `:${2 ** 22 + 1}:`), leaseUntil: 1 };
  expect([here.isFree(held, 0), there.isFree(held, 0)]).toEqual([false, true]);
});
