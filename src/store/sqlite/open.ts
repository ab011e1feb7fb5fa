import { closeSync, existsSync, mkdirSync, openSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { Kysely, SqliteAdapter, SqliteIntrospector, SqliteQueryCompiler, sql } from "kysely";
import { asIngatError, IngatError } from "../../core/errors.ts";
import { pauseIfBusy } from "../../core/pause.ts";
import { driverFor, type Execute } from "../driver.ts";
import type { Db, Store } from "../store.ts";
import { Connection } from "./connection.ts";
import { scrub } from "./scrub.ts";

/** "Ingt", in the file's header. */
const applicationId = 0x496e6774;

export async function openSqlite(path: string): Promise<Store> {
  const connection = connect(path);
  try {
    await refuseForeignFile(connection, path);
    for (const pragma of [
      "journal_mode = wal",
      "synchronous = full",
      // On macOS a plain fsync leaves the data in the drive's cache.
      "fullfsync = on",
      // The log would otherwise keep the size of the largest transaction until the last process closes it.
      `journal_size_limit = ${16 * 2 ** 20}`,
      "foreign_keys = on",
      "secure_delete = on",
      "temp_store = memory",
    ]) {
      await connection.execute(`pragma ${pragma}`);
    }
  } catch (error) {
    await connection.close();
    throw error;
  }

  const tx = builder(async (text, parameters) => {
    // The driver never leaves the microtask queue, so a long transaction would hold up every request.
    await pauseIfBusy();
    return connection.run(text, parameters);
  });
  const within = <T>(begin: string, work: (tx: Db) => Promise<T>) =>
    connection.withTurn(async () => {
      connection.run(begin);
      try {
        const result = await work(tx);
        connection.run("commit");
        return result;
      } finally {
        if (connection.inTransaction) connection.run("rollback");
      }
    });

  return {
    kind: "sqlite",
    db: builder((text, parameters) => connection.execute(text, parameters)),
    table: (name) => `"${name}"`,
    query: async <Row>(text: string, parameters: readonly unknown[]) =>
      (await connection.execute<Row>(text, parameters)).rows,
    transaction: (work) => within("begin immediate", work),
    snapshot: (work) => within("begin", work),
    scrub: () => scrub(connection),
    async formatVersion(db) {
      const { rows } = await sql`select 1 from sqlite_schema where name = 'migrations'`.execute(db);
      if (rows.length === 0) return 0;
      return (
        (await db.selectFrom("migrations").select("version").orderBy("version", "desc").executeTakeFirst())?.version ??
        0
      );
    },
    async beginMigration(db) {
      await sql.raw(`pragma application_id = ${applicationId}`).execute(db);
    },
    close: () => connection.close(),
  };
}

function connect(path: string): Connection {
  if (existsSync(path) && statSync(path).isDirectory())
    throw new IngatError(
      "invalid_input",
      `The store ${path} is a folder. Name a file, such as ${join(path, "ingat.db")}.`,
    );
  try {
    if (path !== ":memory:") createPrivately(path);
    return new Connection(path);
  } catch (error) {
    throw asIngatError(error, "store_unavailable", `The store ${path} cannot be opened: `);
  }
}

/** SQLite would make the file readable by everyone. */
function createPrivately(path: string): void {
  mkdirSync(dirname(path), { recursive: true });
  try {
    // Only a new file: closing a descriptor drops every lock that this process holds on the file.
    closeSync(openSync(path, "wx", 0o600));
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
  }
}

async function refuseForeignFile(connection: Connection, path: string): Promise<void> {
  const { rows } = await connection.execute(
    `select 1 from sqlite_schema, pragma_application_id where application_id != ${applicationId} limit 1`,
  );
  if (rows.length > 0)
    throw new IngatError("invalid_input", `${path} is another program's database. Give Ingat a file of its own.`);
}

function builder(execute: Execute): Db {
  return new Kysely({
    dialect: {
      createAdapter: () => new SqliteAdapter(),
      createDriver: () => driverFor(execute),
      createIntrospector: (db) => new SqliteIntrospector(db),
      createQueryCompiler: () => new SqliteQueryCompiler(),
    },
  });
}
