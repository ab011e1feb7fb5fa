import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import pg from "pg";
import { describe, onTestFinished } from "vitest";
import { openRuntime } from "../../src/api/open.ts";
import { connectMemory } from "../../src/client/index.ts";
import { openMemory } from "../../src/index.ts";
import { openStore } from "../../src/store/open.ts";
import { hashEmbedder } from "../../src/testing/index.ts";
import { needsPostgres } from "./needs.ts";

/** A folder that is removed when the test ends. */
export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "ingat-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

function freshPostgres(url) {
  const postgresSchema = `test_${randomBytes(6).toString("hex")}`;
  onTestFinished(async () => {
    const client = new pg.Client(url);
    await client.connect();
    await client.query(`drop schema if exists ${postgresSchema} cascade`);
    await client.end();
  });
  return { store: url, postgresSchema };
}

/** A new, empty store, for a test that opens it more than once or from another process. */
export function freshStore(kind, open = openMemory) {
  const location =
    kind === "sqlite" ? { store: join(scratchFolder(), "ingat.db") } : freshPostgres(process.env.INGAT_TEST_POSTGRES);
  const errors = [];
  return {
    /** The options that name it. */
    location,
    /** What reached `onError`. */
    errors,
    /** With no model, no timer and the hash embedder unless told otherwise. It is closed when the test ends. */
    async open(options = {}) {
      const defaults = {
        model: false,
        embedder: hashEmbedder(),
        worker: false,
        onError: (error) => errors.push(error),
      };
      const memory = await open({ ...defaults, ...location, ...options });
      onTestFinished(() => memory.close());
      return memory;
    },
    /** Every row of every table as one string, to show that something is nowhere. */
    async dump() {
      const store = await openStore(location);
      const tables = await store.query(
        kind === "sqlite"
          ? "select name from sqlite_schema where type = 'table'"
          : `select tablename as name from pg_tables where schemaname = '${location.postgresSchema}'`,
        [],
      );
      const cells = [];
      for (const { name } of tables) {
        for (const row of await store.query(`select * from ${store.table(name)}`, []))
          cells.push(...Object.values(row));
      }
      await store.close();
      return cells.map((cell) => (cell instanceof Uint8Array ? Buffer.from(cell).toString() : String(cell))).join("\n");
    },
  };
}

/** `openMemory` by way of a real server and `ingat/client`. Closing the memory stops both. */
async function openThroughServer({ bank, profiles, ...options }) {
  const { startServer } = await import("../../src/server/start.ts");
  const runtime = await openRuntime(options);
  const server = await startServer(runtime, { port: 0, graceMs: 0 });
  const stop = () => runtime.close().finally(server.close);
  try {
    const memory = await connectMemory({ url: server.url, bank, profiles, onError: options.onError });
    const closeClient = memory.close.bind(memory);
    memory.close = async () => void (await Promise.all([closeClient(), stop()]));
    return memory;
  } catch (error) {
    await stop();
    throw error;
  }
}

/**
 * Declares a suite once for each store, and once more through the client and a server on SQLite.
 * `open(options)` gives a memory on a new store, and `fresh()` a store to open several times. Call them inside a test.
 * A test that cannot cross HTTP checks `remote`; a whole suite passes `{ client: false }`.
 */
export function eachStore(title, suite, { client = true } = {}) {
  const declare =
    (kind, remote = false) =>
    () => {
      const fresh = () => freshStore(kind, remote ? openThroughServer : openMemory);
      suite({ kind, remote, fresh, open: (options) => fresh().open(options) });
    };
  describe.skipIf(!needsPostgres())(`${title} on PostgreSQL`, declare("postgres"));
  // A second run, through a pooler, has nothing to say about the others.
  if (process.env.INGAT_TEST_ONLY_POSTGRES) return;
  describe(`${title} on SQLite`, declare("sqlite"));
  if (client) describe(`${title} through the client`, declare("sqlite", true));
}

/** A promise that the test resolves, to hold a model call open. */
export function gate() {
  let open = () => {};
  const opened = new Promise((resolve) => {
    open = resolve;
  });
  return { opened, open };
}
