import { execFileSync, fork } from "node:child_process";
import { once } from "node:events";
import { expect, it, onTestFinished } from "vitest";
import { freshStore } from "../support/stores.ts";

const user = { user_id: "ana" };

/** Read by another process: closing a descriptor here would drop SQLite's locks. */
function bytesOf(file) {
  const script = `for (const f of process.argv.slice(1)) if (fs.existsSync(f)) process.stdout.write(fs.readFileSync(f))`;
  const files = [file, `${file}-wal`, `${file}-shm`];
  return execFileSync(process.execPath, ["-e", script, ...files], { maxBuffer: 2 ** 28 }).toString("latin1");
}

/** A second process with the store open. Returns a way to run SQL in it. */
async function secondProcess(file) {
  const child = fork(new URL("./second-process.js", import.meta.url), [file], { execArgv: [] });
  onTestFinished(() => void child.kill());
  const run = async (sql) => {
    child.send(sql);
    await once(child, "message");
  };
  await run("select count(*) from events");
  return run;
}

it("leaves no byte of thousands of erased rows, while a second process has the files open", async () => {
  const store = freshStore("sqlite");
  const ana = (await store.open({ embedder: false })).scope(user);
  await secondProcess(store.location.store);
  let seed = 1;
  const below = (limit) => {
    seed = (seed * 16807) % 2147483647;
    return Math.floor((seed / 2147483647) * limit);
  };
  const rows = 4000;
  const event = (n) => ({ id: `e${n}`, text: `code zq${n}xv ${"filler ".repeat(below(40))}`, session: `s${n % 20}` });
  await ana.record(
    Array.from({ length: rows }, (_, n) => event(n)),
    { learn: false },
  );
  // Rows that grow move between pages, which is what leaves copies behind.
  for (let n = 0; n < 20; n++) await ana.session(`s${n}`).update({ ttl: "100d" });

  const erased = new Set();
  for (let round = 0; round < 10; round++) {
    const some = Array.from({ length: 400 }, () => below(rows));
    for (const n of some) erased.add(n);
    await ana.forget({ events: some.map((n) => `e${n}`) });
    const found = new Set(Array.from(bytesOf(store.location.store).matchAll(/zq(\d+)xv/g), ([, n]) => Number(n)));
    expect([...found].filter((n) => erased.has(n))).toEqual([]);
    expect(found.size).toBe(rows - erased.size);
  }
}, 120_000);

it("leaves no stem of an erased word", async () => {
  const store = freshStore("sqlite");
  const ana = (await store.open()).scope(user);
  await ana.record(["I was Zorvaking yesterday", "I teach cello"]);
  expect(await ana.search("zorvaked", { limit: 1 })).toMatchObject([{ text: "I was Zorvaking yesterday" }]);
  await Promise.all([ana.forget({ text: "zorvaking" }), ana.forget({ text: "nothing" }), ana.record("Meanwhile")]);
  expect(bytesOf(store.location.store)).not.toMatch(/zorvak/i);
  expect((await ana.events.list()).items).toHaveLength(2);
});

it("says so when another process's transaction keeps the bytes, and can be repeated", async () => {
  const store = freshStore("sqlite");
  const ana = (await store.open()).scope(user);
  await ana.record({ id: "locker", text: "The locker code is Zorvak" });
  const other = await secondProcess(store.location.store);
  await other("begin; select count(*) from events");
  await expect(ana.forget({ events: ["locker"] })).rejects.toMatchObject({
    code: "erasure_incomplete",
    retryable: true,
  });
  expect(await ana.search("Zorvak")).toEqual([]);
  expect(bytesOf(store.location.store)).toMatch(/zorvak/i);

  await other("commit");
  await ana.forget({ events: ["locker"] });
  expect(bytesOf(store.location.store)).not.toMatch(/zorvak/i);
}, 30_000);
