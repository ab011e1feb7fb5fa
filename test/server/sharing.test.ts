import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { Banks } from "../../src/api/handles/memory.ts";
import { lockScope } from "../../src/store/scopes.ts";
import { needsPostgres } from "../support/needs.ts";
import { freshStore, gate } from "../support/stores.ts";
import { testRuntime } from "./support.ts";
import { ana, bob } from "./world.ts";

async function setUp(kind) {
  const { location } = freshStore(kind);
  const runtime = await testRuntime(location);
  return { location, store: runtime.engine.store, memory: await new Banks(runtime, "default").open("default") };
}

it.skipIf(!needsPostgres())("leaves PostgreSQL's pool to others while a scope's writes wait for its lock", async () => {
  const { store, memory } = await setUp("postgres");
  await memory.scope(ana).record("First");
  const [locked, release] = [gate(), gate()];
  const holder = store.transaction(async (tx) => {
    await lockScope(tx, { bank: "default", key: JSON.stringify(ana) });
    locked.open();
    await release.opened;
  });
  await locked.opened;
  const writes = Array.from({ length: 15 }, (_, i) => [
    memory.scope(ana).record(`Line ${i}`),
    memory.scope(ana).forget({ events: ["none"] }),
  ]);
  await sleep(200);
  await memory.scope(bob).record("I ride a bicycle");
  expect(await memory.scope(bob).search("bicycle")).toHaveLength(1);
  release.open();
  await Promise.all([holder, ...writes.flat()]);
  expect((await memory.scope(ana).events.list()).items).toHaveLength(16);
});

describe("tenants that share a SQLite file", () => {
  const bytesOf = (file) => readFileSync(file, "latin1") + readFileSync(`${file}-wal`, "latin1");

  it("read while a long write is open, and see none of it", async () => {
    const { store, memory } = await setUp("sqlite");
    await memory.scope(bob).record("I ride a bicycle");
    const [begun, finish] = [gate(), gate()];
    const write = store.transaction(async (tx) => {
      await tx.updateTable("events").set({ text: "Changed" }).execute();
      begun.open();
      await finish.opened;
    });
    await begun.opened;
    expect(await memory.scope(bob).search("bicycle")).toMatchObject([{ text: "I ride a bicycle" }]);
    finish.open();
    await write;
  });

  it("pay nothing for a forget that finds nothing", async () => {
    const { location, memory } = await setUp("sqlite");
    await memory.scope(bob).record([{ id: "gone", text: "Zorvak" }, { text: "I ride a bicycle" }]);
    await memory.scope(bob).forget({ events: ["gone"] });
    await memory.scope(bob).session("chat").append("Hello");
    const other = new DatabaseSync(location.store);
    onTestFinished(() => other.close());
    // A rewrite would fail while this reader pins the log.
    other.exec("begin; select count(*) from events");
    for (const target of [{ all: true }, { text: "bicycle" }, { events: ["gone"] }]) {
      expect(await memory.scope(ana).forget(target)).toMatchObject({ events: 0 });
    }
    expect(await memory.scope(bob).forget({ events: ["gone"] })).toMatchObject({ events: 0 });
  });

  it("still lose the bytes of a text that was overwritten before they asked to forget it", async () => {
    const { location, memory } = await setUp("sqlite");
    const scope = memory.scope(ana);
    await scope.values.put("locker", "Zorvak");
    await scope.values.put("locker", "Unknown");
    expect(bytesOf(location.store)).toMatch("Zorvak");
    expect(await scope.forget({ text: "Zorvak" })).toMatchObject({ values: 0 });
    expect(bytesOf(location.store)).not.toMatch("Zorvak");
  });

  it.each([
    ["wait out another process's rewrite", Date.now(), "written"],
    ["give up on a lock that is held for no such reason", 0, "store_unavailable"],
  ])("%s", async (_, startedAt, outcome) => {
    const { location, memory } = await setUp("sqlite");
    const other = new DatabaseSync(location.store);
    other.exec(`update rewrites set started_at = ${startedAt}; begin immediate`);
    const write = memory
      .scope(ana)
      .record("Hello")
      .then(
        () => "written",
        (error) => error.code,
      );
    await sleep(50);
    const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 600_000);
    await sleep(100);
    later.mockRestore();
    other.close();
    expect(await write).toBe(outcome);
  });
});
