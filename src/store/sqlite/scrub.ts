import { setTimeout as sleep } from "node:timers/promises";
import type { Connection } from "./connection.ts";

const patienceMs = 3000;

/** `secure_delete` zeroes deleted rows, but their old pages live on in the log until it is emptied. */
export async function scrub(connection: Connection): Promise<boolean> {
  const deadline = performance.now() + patienceMs;
  do {
    const { rows } = await connection.execute<{ busy: number }>("pragma wal_checkpoint(truncate)");
    if (!rows[0]?.busy) return true;
    await sleep(20);
  } while (performance.now() < deadline);
  return false;
}
