import { once } from "node:events";
import { connect, createServer } from "node:net";
import { sql } from "kysely";
import pg from "pg";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { needsPostgres } from "../support/needs.ts";
import { freshStore } from "../support/stores.ts";

const url = needsPostgres();
const addVersion = (db, version) => db.insertInto("migrations").values({ version, applied_at: 0 }).execute();
const versions = async ({ db }) => (await db.selectFrom("migrations").selectAll().execute()).map((row) => row.version);
const raise = (state) => sql.raw(`do $$ begin raise exception 'staged' using errcode = '${state}'; end $$`);

async function open(store = url) {
  const opened = await openStore({ ...freshStore("postgres").location, store });
  onTestFinished(() => opened.close());
  return opened;
}

function ownPool(options) {
  const pool = new pg.Pool({ connectionString: url, max: 1, ...options });
  onTestFinished(() => pool.end());
  return pool;
}

/** Stands before the test's PostgreSQL. Once `hang` is called, the connections open then pass nothing more on. */
async function relay() {
  const address = new URL(url);
  const target = { host: address.hostname, port: Number(address.port || 5432) };
  const pairs = [];
  const server = createServer((near) => {
    const far = connect(target);
    near.on("error", () => {}).on("close", () => far.destroy());
    near.pipe(far.on("error", () => {})).pipe(near);
    pairs.push({ near, far });
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  address.host = `127.0.0.1:${server.address().port}`;
  const hang = () => {
    for (const { near, far } of pairs) far.unpipe(near);
  };
  return { address, hang };
}

describe.skipIf(!url)("PostgreSQL", () => {
  it.each([
    ["a full disk", "53100"],
    ["a shutdown", "57P01"],
    ["a standby after a failover", "25006"],
  ])("reports %s as passing, keeps nothing of the write, and carries on", async (_, state) => {
    const store = await open();
    const writing = store.transaction(async (tx) => {
      await addVersion(tx, 0);
      await raise(state).execute(tx);
    });
    await expect(writing).rejects.toMatchObject({ code: "store_unavailable", retryable: true });
    expect(await versions(store)).toEqual([1, 2]);
  });

  it("does not acknowledge a transaction in which a failure was swallowed", async () => {
    const store = await open();
    const writing = store.transaction(async (tx) => {
      await addVersion(tx, 0);
      await addVersion(tx, 1).catch(() => {});
    });
    await expect(writing).rejects.toThrow("duplicate key");
  });

  it("does not return a connection to the pool when it could not roll back", async () => {
    const pool = ownPool();
    const store = await open(pool);
    const writing = store.transaction(async (tx) => {
      await addVersion(tx, 0);
      vi.spyOn(pg.Client.prototype, "query").mockRejectedValueOnce(
        Object.assign(new Error("no"), { severity: "ERROR", code: "XX000" }),
      );
      onTestFinished(() => void vi.restoreAllMocks());
      throw new Error("Given up");
    });
    await expect(writing).rejects.toThrow("Given up");
    expect(await versions(store)).toEqual([1, 2]);
  });

  it("runs a lone statement again when it loses a deadlock", async () => {
    const store = await open();
    const tries = store.table("tries");
    await store.query(`create sequence ${tries}`, []);
    await store.query(`do $$ begin if nextval('${tries}') < 3 then raise deadlock_detected; end if; end $$`, []);
    expect(await store.query(`select last_value from ${tries}`, [])).toEqual([{ last_value: 3 }]);
  });

  it("has the server end a write whose process has frozen, and changes no setting of the connection", async () => {
    const store = await open(ownPool({ idle_in_transaction_session_timeout: 3_600_000 }));
    const limit = async (db) =>
      Object.values((await sql`show idle_in_transaction_session_timeout`.execute(db)).rows[0]);
    expect([await store.transaction(limit), await limit(store.db)]).toEqual([["1min"], ["1h"]]);
  });

  it("gives up on a server that stops answering, and connects again", async () => {
    const { location } = freshStore("postgres");
    await (await openStore(location)).close();
    const { address, hang } = await relay();
    address.searchParams.set("query_timeout", "2000");
    const store = await openStore({ ...location, store: address.href });
    onTestFinished(() => store.close());
    const writing = store.transaction(async (tx) => {
      hang();
      await addVersion(tx, 0);
    });
    await expect(writing).rejects.toMatchObject({ code: "store_unavailable" });
    expect(await versions(store)).toEqual([1, 2]);
  });

  it("keeps a batch due when a record that saw it open comes just after its flush", async () => {
    const store = freshStore("postgres");
    const memory = await store.open({ clock: manualClock(), model: scriptedModel([]) });
    const scope = memory.scope({ user_id: "ana" });
    await scope.record("I keep bees");
    const [batch] = (await memory.status()).jobs;

    // Holding the job's row lines the two up: the flush first, then the record.
    const schema = store.location.postgresSchema;
    const [holder, watcher] = [ownPool(), ownPool()];
    const blocked = "select from pg_stat_activity where wait_event_type = 'Lock' and strpos(query, $1) > 0";
    const untilBlocked = (count) =>
      vi.waitFor(async () => expect((await watcher.query(blocked, [schema])).rowCount).toBe(count), 20_000);
    await holder.query(`begin; select from ${schema}.jobs for update`);
    const settling = memory.settle();
    await untilBlocked(1);
    const recording = scope.record("I keep hens");
    await untilBlocked(2);
    await holder.query("commit");
    await Promise.all([settling, recording]);

    const { jobs, pending } = await memory.status();
    expect(jobs.map((job) => job.id)).not.toContain(batch.id);
    expect(pending.events).toBe(1);
  });

  it("reads bytes from a server that writes them in the old form", async () => {
    const store = await open(ownPool({ options: "-c bytea_output=escape" }));
    const bytes = Buffer.from([92, 120, 92, 48, 48, 49, ...Array(256).keys()]);
    expect(await store.query("select $1::bytea as bytes", [bytes])).toEqual([{ bytes }]);
  });

  it("refuses a database whose encoding would lose text", async () => {
    // Dropping a real one would wait for a checkpoint of the whole server.
    const { query } = pg.Client.prototype;
    const spy = vi.spyOn(pg.Client.prototype, "query").mockImplementation(function (config, ...rest) {
      const asked = config.text === "show server_encoding" ? "select 'LATIN1' as server_encoding" : config;
      return query.call(this, asked, ...rest);
    });
    onTestFinished(() => spy.mockRestore());
    await expect(open()).rejects.toThrow(/LATIN1.*UTF8/);
  });
});
