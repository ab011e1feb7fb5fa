import { Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from "kysely";
import { IngatError, messageOf } from "../../core/errors.ts";
import { driverFor, type Execute } from "../driver.ts";
import type { Db, Store } from "../store.ts";
import { withClient } from "./client.ts";
import { createPool, type PostgresPool } from "./pool.ts";

const migrationLock = 0x496e6774;
/** A process that freezes or loses its network in a write would otherwise keep its scope locked for hours. */
const beginWrite = "begin isolation level read committed; set local idle_in_transaction_session_timeout = '60s'";

/** Nothing here outlives a transaction, so it works behind a transaction pooler. */
export async function openPostgres(source: string | PostgresPool, schema: string): Promise<Store> {
  if (!/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
    throw new IngatError(
      "invalid_input",
      `The PostgreSQL schema "${schema}" must be lower-case letters, digits and underscores.`,
    );
  }
  const ownPool = typeof source === "string" ? await createPool(source) : undefined;
  const pool = ownPool ? explainingCertificates(ownPool) : (source as PostgresPool);
  const table = (name: string) => `"${schema}"."${name}"`;
  const execute: Execute = (text, parameters) => withClient(pool, undefined, (run) => run(text, parameters));
  const within = <T>(begin: string, work: (tx: Db) => Promise<T>) =>
    withClient(pool, begin, (run) => work(builder(run, schema)));

  return {
    kind: "postgres",
    db: builder(execute, schema),
    table,
    query: async <Row>(text: string, parameters: readonly unknown[]) => (await execute<Row>(text, parameters)).rows,
    transaction: (work) => within(beginWrite, work),
    snapshot: (work) => within("begin isolation level repeatable read read only", work),
    scrub: async () => true,
    async formatVersion(db) {
      const { rows } =
        await sql`select 1 from pg_catalog.pg_tables where schemaname = ${schema} and tablename = 'migrations'`.execute(
          db,
        );
      if (rows.length === 0) return 0;
      return (
        (await db.selectFrom("migrations").select("version").orderBy("version", "desc").executeTakeFirst())?.version ??
        0
      );
    },
    async beginMigration(tx) {
      await refuseNarrowEncoding(tx);
      await sql`select pg_advisory_xact_lock(${sql.lit(migrationLock)})`.execute(tx);
      // `create schema if not exists` needs the right to create one even when it exists.
      const { rows } = await sql`select 1 from pg_catalog.pg_namespace where nspname = ${schema}`.execute(tx);
      if (rows.length === 0) await sql`create schema ${sql.id(schema)}`.execute(tx);
    },
    close: async () => ownPool?.end(),
  };
}

const unknownAuthority = /SELF_SIGNED_CERT|UNABLE_TO_VERIFY_LEAF_SIGNATURE|UNABLE_TO_GET_ISSUER_CERT/;

/** Unlike `psql`, the driver checks the certificate under `sslmode=require`, and its error names no remedy. */
function explainingCertificates(pool: PostgresPool): PostgresPool {
  const remedy =
    "Add sslrootcert=/path/to/ca.pem to the URL, naming the authority that signed the server's certificate";
  return {
    connect: () =>
      pool.connect().catch((cause) => {
        throw unknownAuthority.test(cause?.code) ? new Error(`${messageOf(cause)}. ${remedy}`, { cause }) : cause;
      }),
  };
}

/** SQL_ASCII stores any bytes as they come. */
async function refuseNarrowEncoding(db: Db): Promise<void> {
  const { rows } = await sql<{ server_encoding: string }>`show server_encoding`.execute(db);
  const encoding = rows[0]?.server_encoding;
  if (encoding === "UTF8" || encoding === "SQL_ASCII") return;
  throw new IngatError(
    "invalid_input",
    `The database's encoding, ${encoding}, cannot hold every character. Create one with \`encoding 'UTF8'\`.`,
  );
}

function builder(execute: Execute, schema: string): Db {
  const db: Db = new Kysely({
    dialect: {
      createAdapter: () => new PostgresAdapter(),
      createDriver: () => driverFor(execute),
      createIntrospector: (db) => new PostgresIntrospector(db),
      createQueryCompiler: () => new PostgresQueryCompiler(),
    },
  });
  return db.withSchema(schema);
}
