import { execFile } from "node:child_process";
import { statSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";
import { DatabaseSync } from "@photostructure/sqlite";
import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { openMemory } from "../../src/index.ts";
import { openStore } from "../../src/store/open.ts";
import { needsPostgres } from "../support/needs.ts";
import { eachStore, freshStore, scratchFolder } from "../support/stores.ts";

const plain = { model: false, embedder: false, worker: false };
const entry = new URL("../../src/index.ts", import.meta.url).href;

eachStore(
  "opening a store",
  ({ fresh }) => {
    it("survives several processes starting at once", async () => {
      const store = fresh();
      const startAt = Date.now() + 2500;
      const program = `
      const { openMemory } = await import(${JSON.stringify(entry)});
      await new Promise((resolve) => setTimeout(resolve, ${startAt} - Date.now()));
      const memory = await openMemory(${JSON.stringify({ ...plain, ...store.location })});
      await memory.scope({ user_id: "ana" }).record("hello from " + process.pid);
      await memory.close();`;
      const run = () =>
        promisify(execFile)(process.execPath, ["--import", "tsx", "--input-type=module", "-e", program]);
      await Promise.all([run(), run()]);
      expect((await (await store.open()).scope({ user_id: "ana" }).events.list()).items).toHaveLength(2);
    });

    it("migrates once when opened several times at once in one process", async () => {
      const store = fresh();
      const memories = await Promise.all([1, 2, 3, 4].map(() => store.open()));
      await Promise.all(memories.map((memory, index) => memory.scope({ user_id: "ana" }).record(`note ${index}`)));
      expect((await memories[0].scope({ user_id: "ana" }).events.list()).items).toHaveLength(4);
    });

    it("refuses a store that is newer than the code", async () => {
      const { location } = fresh();
      const store = await openStore(location);
      await store.db.insertInto("migrations").values({ version: 99, applied_at: 0 }).execute();
      await store.close();
      await expect(openMemory({ ...plain, ...location })).rejects.toMatchObject({
        code: "store_version",
        message: expect.stringContaining("Upgrade"),
      });
    });

    it("names the migrate command when it may not migrate", async () => {
      const opening = openMemory({ ...plain, ...fresh().location, migrate: false });
      await expect(opening).rejects.toMatchObject({
        code: "store_version",
        message: expect.stringContaining("ingat migrate"),
      });
    });
  },
  { client: false },
);

describe("a SQLite file", () => {
  it("is made with its folder, readable by its owner alone", async () => {
    const store = join(scratchFolder(), "a", "b", "ingat.db");
    await (await openMemory({ ...plain, store })).close();
    expect(statSync(store).mode & 0o077).toBe(0);
  });

  it("is left alone when it is not ours", async () => {
    const folder = scratchFolder();
    const other = new DatabaseSync(join(folder, "shop.db"));
    other.exec("create table orders (id)");
    other.close();
    writeFileSync(join(folder, "notes.txt"), "not a database, though long enough to have a header ".repeat(20));
    await expect(openMemory({ ...plain, store: join(folder, "shop.db") })).rejects.toThrow(
      "another program's database",
    );
    await expect(openMemory({ ...plain, store: join(folder, "notes.txt") })).rejects.toThrow("not a database");
    await expect(openMemory({ ...plain, store: folder })).rejects.toMatchObject({ code: "invalid_input" });
  });
});

describe("options", () => {
  it("names a misspelt one, and a store that it cannot use", async () => {
    await expect(openMemory({ ...plain, stor: "x.db" })).rejects.toThrow('"stor"');
    await expect(openMemory({ ...plain, store: "mysql://localhost/app" })).rejects.toMatchObject({
      code: "invalid_input",
    });
  });

  it("reports a PostgreSQL that hangs up, without its password", async () => {
    const server = createServer((socket) => socket.destroy());
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    onTestFinished(() => void server.close());
    const error = await openMemory({
      ...plain,
      store: `postgres://me:hunter2@127.0.0.1:${server.address().port}/app`,
    }).catch((error) => error);
    expect(error).toMatchObject({ code: "store_unavailable", retryable: true });
    expect(error.message).not.toContain("hunter2");
  });

  it("refuses calls after close, and finishes those under way", async () => {
    const memory = await openMemory({ ...plain, store: ":memory:" });
    const ana = memory.scope({ user_id: "ana" });
    const writing = ana.record("hello");
    await Promise.all([memory.close(), memory.close()]);
    expect(await writing).toHaveLength(1);
    await expect(ana.record("again")).rejects.toMatchObject({ code: "closed" });
  });
});

it.skipIf(!needsPostgres())("uses the caller's pool, even of one connection, and leaves it open", async () => {
  const { location } = freshStore("postgres");
  const pool = new pg.Pool({ connectionString: location.store, max: 1 });
  const memory = await openMemory({ ...plain, ...location, store: pool });
  const ana = memory.scope({ user_id: "ana" });
  await Promise.all([ana.record("I keep bees"), ana.memories.create("I keep hens")]);
  expect(await ana.search("keep")).toHaveLength(2);
  await memory.close();
  expect((await pool.query("select 1::bigint as one")).rows).toEqual([{ one: "1" }]);
  await pool.end();
});
