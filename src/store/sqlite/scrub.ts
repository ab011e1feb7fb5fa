import { once } from "node:events";
import { createRequire } from "node:module";
import { Worker } from "node:worker_threads";
import { IngatError, messageOf } from "../../core/errors.ts";
import type { Connection } from "./connection.ts";

/**
 * `secure_delete` zeroes a deleted row, but not the copies that SQLite left in the unused part of other
 * pages when it moved the row, nor those in the log. Only rewriting the file removes them all. That takes
 * time in proportion to the file, so it runs on a thread, where it holds up writers but not readers.
 *
 * The log is emptied first as well: while a reader pins it, a rewrite would only add the whole file to it.
 *
 * The one row of `rewrites` counts the `removals` of users' text, by triggers, and how many of them have been
 * `scrubbed`. Its `started_at` tells writers in every process why they wait.
 */
const rewrite = `
const { parentPort, workerData } = require("node:worker_threads");
const { DatabaseSync } = require(workerData.driver);
const database = new DatabaseSync(workerData.file, { timeout: 50 });
const pause = new Int32Array(new SharedArrayBuffer(4));

function persist(waitMs, attempt) {
  const deadline = Date.now() + waitMs;
  do {
    try {
      if (attempt() !== false) return true;
    } catch (error) {
      if (![5, 6].includes(error.errcode & 0xff)) throw error;
    }
    Atomics.wait(pause, 0, 0, 20);
  } while (Date.now() < deadline);
  return false;
}

const emptyLog = () => persist(3000, () => !database.prepare("pragma wal_checkpoint(truncate)").get().busy);
const startedAt = Date.now();
let removals;
let done = false;
const begin = () => {
  database.exec("update rewrites set started_at = " + startedAt);
  removals = database.prepare("select removals from rewrites").get().removals;
};
const end = () =>
  database
    .prepare("update rewrites set scrubbed = max(scrubbed, ?), started_at = iif(started_at = ?, 0, started_at)")
    .run(done ? removals : 0, startedAt);
try {
  const durable = persist(3000, () => database.exec("pragma synchronous = full; pragma fullfsync = on"));
  done = durable && emptyLog() && persist(30000, begin) && persist(30000, () => database.exec("vacuum")) && emptyLog();
} finally {
  try {
    if (removals !== undefined) persist(30000, end);
  } finally {
    database.close();
  }
}
parentPort.postMessage(done);
`;

const scrubs = new WeakMap<Connection, { last: Promise<unknown>; waiting?: Promise<boolean> }>();

async function isClean(connection: Connection): Promise<boolean> {
  return (await connection.execute("select 1 from rewrites where rowid = 1 and removals > scrubbed")).rows.length === 0;
}

/**
 * False when another process prevents it. It costs one read when nothing was removed since the last rewrite, and
 * calls that arrive during a rewrite share the next.
 */
export async function scrub(connection: Connection): Promise<boolean> {
  if (await isClean(connection)) return true;
  const queue = scrubs.get(connection) ?? { last: Promise.resolve() };
  scrubs.set(connection, queue);
  if (!queue.waiting) {
    queue.waiting = queue.last.then(() => {
      queue.waiting = undefined;
      return rewriteFile(connection);
    });
    queue.last = queue.waiting.catch(() => {});
  }
  return queue.waiting;
}

async function rewriteFile(connection: Connection): Promise<boolean> {
  const file = (await connection.execute<{ file: string }>("pragma database_list")).rows[0]?.file;
  if (!file || (await isClean(connection))) return true;
  try {
    const workerData = { file, driver: createRequire(import.meta.url).resolve("@photostructure/sqlite") };
    const [done] = await once(new Worker(rewrite, { eval: true, execArgv: [], workerData }), "message");
    return done;
  } catch (cause) {
    throw new IngatError(
      "erasure_incomplete",
      `The data is erased and can no longer be read, but ${file} could not be rewritten without its bytes: ${messageOf(cause)}. That needs free space of twice the file's size. Repeat the call.`,
      { cause },
    );
  }
}
