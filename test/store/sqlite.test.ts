import { statSync } from "node:fs";
import { DatabaseSync } from "@photostructure/sqlite";
import { expect, it, onTestFinished, vi } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { Connection } from "../../src/store/sqlite/connection.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { freshStore } from "../support/stores.ts";

async function open() {
  const { location } = freshStore("sqlite");
  const store = await openStore(location);
  onTestFinished(() => store.close());
  return { store, file: location.store };
}

it("syncs each commit through the drive's cache", async () => {
  const { store } = await open();
  expect(await store.query("pragma synchronous", [])).toEqual([{ synchronous: 2 }]);
  expect(await store.query("pragma fullfsync", [])).toEqual([{ fullfsync: 1 }]);
});

it("gives back the log's space after a large write", async () => {
  const { store, file } = await open();
  await store.query("create table large as select zeroblob(20000000) as bytes", []);
  const large = statSync(`${file}-wal`).size;
  await store.query("create table small (bytes)", []);
  expect(statSync(`${file}-wal`).size).toBeLessThan(large);
});

it("waits for another writer, and names a full disk, in a statement that returns rows", async () => {
  const { store: file } = freshStore("sqlite").location;
  const [connection, other] = [new Connection(file), new DatabaseSync(file)];
  other.exec("pragma journal_mode = wal; create table notes (text); begin immediate");
  const inserting = connection.execute("insert into notes values ('a') returning text");
  other.exec("commit");
  expect((await inserting).rows).toEqual([{ text: "a" }]);

  await connection.execute("pragma max_page_count = 2");
  const overflowing = connection.execute("insert into notes values (zeroblob(100000)) returning 1");
  await expect(overflowing).rejects.toMatchObject({ code: "store_unavailable" });
  other.close();
  await connection.close();
});

it("refuses a file: URI, which names another file to SQLite than to Node", async () => {
  const store = `file:${freshStore("sqlite").location.store}`;
  await expect(openStore({ store })).rejects.toThrow('without "file:"');
});

it("plans no call on one scope as a walk over other scopes' rows", async () => {
  const store = freshStore("sqlite");
  const memory = await store.open({
    profiles: { user: { type: "object", properties: { city: { type: "string" } } } },
    model: scriptedModel([
      { when: "Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } },
      { when: "Nice", facts: [{ text: "I live in Nice", replaces: "Lyon" }] },
      { when: "Dewi", entities: [{ name: "Dewi", attributes: { job: "surgeon" } }] },
    ]),
  });
  const run = vi.spyOn(Connection.prototype, "run");
  const ana = memory.scope({ user_id: "ana" });
  const chat = ana.session("s");
  await chat.append([{ id: "1", text: "I live in Lyon" }, "Dewi is a surgeon"]);
  await ana.remember("I live in Nice");
  await chat.window();
  await chat.end({ wait: true });
  await ana.profile("user", { asOf: new Date() });
  await ana.history({ profile: "user", field: "city" });
  await ana.context("Where is Dewi?");
  await ana.search("Lyon");
  await Promise.all([ana.events.list(), ana.memories.list(), ana.entities.list(), ana.values.put("k", 1)]);
  await memory.settle({ scope: ana.scope });
  for (const target of [{ events: ["1"] }, { text: "Dewi" }, { all: true }]) await ana.forget(target);
  const statements = new Set(
    run.mock.calls.map(([text]) => text).filter((text) => /\b(select|update|delete)\b/.test(text)),
  );
  run.mockRestore();

  const database = new DatabaseSync(store.location.store, { readOnly: true });
  onTestFinished(() => database.close());
  // A step must start from the key of one row, one scope or one parent. The other tables hold a row or two.
  const narrow =
    /\((rowid|\w+_pk|job_id|id|name|bank=\? AND (key|id|hash))=|json_each|embedders|\bpage\b|CONSTANT|VALUES/;
  const walks = [...statements].flatMap((text) => {
    const steps = database
      .prepare(`explain query plan ${text}`)
      .all()
      .map(({ detail }) => detail);
    // A subquery has steps of its own, so reading its result is no walk.
    const results = steps
      .filter((step) => /^(CO-ROUTINE|MATERIALIZE) /.test(step))
      .map((step) => step.replace(/^\S+/, "SCAN"));
    return steps
      .filter((step) => /^(SCAN|SEARCH) /.test(step) && !narrow.test(step) && !results.includes(step))
      .map((step) => `${step} in ${text}`);
  });
  expect(statements.size).toBeGreaterThan(50);
  expect(walks).toEqual([]);
});
