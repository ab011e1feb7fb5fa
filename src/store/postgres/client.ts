import type { Execute } from "../driver.ts";
import { explain, type PostgresPool, sqlState, types } from "./pool.ts";

const deadlock = "40P01";
const deadlockAttempts = 5;

/**
 * Lends `work` a connection, inside a transaction when `begin` starts one. The loser of a deadlock runs again.
 * A lone statement can lose one too, as deleting a bank does to a write in that bank.
 */
export async function withClient<T>(
  pool: PostgresPool,
  begin: string | undefined,
  work: (run: Execute) => Promise<T>,
): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await attemptOn(pool, begin, work);
    } catch (error) {
      if (sqlState(error) !== deadlock || attempt === deadlockAttempts) throw error;
    }
  }
}

async function attemptOn<T>(pool: PostgresPool, begin: string | undefined, work: (run: Execute) => Promise<T>) {
  const client = await pool.connect().catch((error) => Promise.reject(explain(error)));
  let broken = false;
  const markBroken = () => {
    broken = true;
  };
  let failure: unknown;
  const run: Execute = async <Row>(text: string, parameters: readonly unknown[]) => {
    // After a failed statement, PostgreSQL answers `commit` by rolling back, with no error.
    if (failure) throw failure;
    try {
      const query = { text, values: parameters as unknown[], types };
      const { rows, rowCount } = await client.query(query);
      return { rows: rows as Row[], numAffectedRows: BigInt(rowCount ?? 0) };
    } catch (error) {
      failure = explain(error);
      if (failure !== error) markBroken();
      throw failure;
    }
  };

  client.on("error", markBroken);
  try {
    if (begin) await run(begin, []);
    const result = await work(run);
    if (begin) await run("commit", []);
    return result;
  } catch (error) {
    // Closing a broken connection rolls back too, and does not wait for a server that has stopped answering.
    if (begin && !broken) await client.query({ text: "rollback", values: [] }).catch(markBroken);
    throw error;
  } finally {
    client.release(broken);
    client.removeListener("error", markBroken);
  }
}
