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
 */
const rewrite = `
const { parentPort, workerData } = require("node:worker_threads");
const { DatabaseSync } = require(workerData.driver);
const database = new DatabaseSync(workerData.file, { timeout: 50 });
const pause = new Int32Array(new SharedArrayBuffer(4));

function persist(patienceMs, attempt) {
  const deadline = Date.now() + patienceMs;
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
let done;
try {
  const durable = persist(3000, () => database.exec("pragma synchronous = full; pragma fullfsync = on"));
  done = durable && emptyLog() && persist(30000, () => database.exec("vacuum")) && emptyLog();
} finally {
  database.close();
}
parentPort.postMessage(done);
`;

const scrubs = new WeakMap<Connection, { last: Promise<unknown>; waiting?: Promise<boolean> }>();

/** False when another process prevents it. Calls that arrive during one rewrite share the next. */
export function scrub(connection: Connection): Promise<boolean> {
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
  if (!file) return true;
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
