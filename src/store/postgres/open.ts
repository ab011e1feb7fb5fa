import { Kysely, PostgresAdapter, PostgresIntrospector, PostgresQueryCompiler, sql } from "kysely";
import { IngatError } from "../../core/errors.ts";
import { driverFor, type Execute } from "../driver.ts";
import type { Db, Store } from "../store.ts";
import { createPool, explain, type PostgresPool, sqlState, types } from "./pool.ts";

const deadlock = "40P01";
const migrationLock = 0x496e6774;

/** Nothing here outlives a transaction, so it works behind a transaction pooler. */
export async function openPostgres(source: string | PostgresPool, schema: string): Promise<Store> {
  if (!/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
    throw new IngatError(
      "invalid_input",
      `The PostgreSQL schema "${schema}" must be lower-case letters, digits and underscores.`,
    );
  }
  const ownPool = typeof source === "string" ? await createPool(source) : undefined;
  const pool = ownPool ?? (source as PostgresPool);
  const table = (name: string) => `"${schema}"."${name}"`;
  const execute: Execute = (text, parameters) => withClient(pool, (run) => run(text, parameters));

  const within = <T>(begin: string, work: (tx: Db) => Promise<T>) =>
    withClient(pool, async (run) => {
      for (let attempt = 1; ; attempt++) {
        await run(begin, []);
        try {
          const result = await work(builder(run, schema));
          await run("commit", []);
          return result;
        } catch (error) {
          await run("rollback", []).catch(() => {});
          if (sqlState(error) !== deadlock || attempt === 5) throw error;
        }
      }
    });

  return {
    kind: "postgres",
    db: builder(execute, schema),
    table,
    query: async <Row>(text: string, parameters: readonly unknown[]) => (await execute<Row>(text, parameters)).rows,
    transaction: (work) => within("begin isolation level read committed", work),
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
      await sql`select pg_advisory_xact_lock(${sql.lit(migrationLock)})`.execute(tx);
      // `create schema if not exists` needs the right to create one even when it exists.
      const { rows } = await sql`select 1 from pg_catalog.pg_namespace where nspname = ${schema}`.execute(tx);
      if (rows.length === 0) await sql`create schema ${sql.id(schema)}`.execute(tx);
    },
    close: async () => ownPool?.end(),
  };
}

async function withClient<T>(pool: PostgresPool, work: (run: Execute) => Promise<T>): Promise<T> {
  const client = await pool.connect().catch((error) => {
    throw explain(error);
  });
  let broken = false;
  const markBroken = () => {
    broken = true;
  };
  client.on("error", markBroken);
  try {
    return await work(async <Row>(text: string, parameters: readonly unknown[]) => {
      try {
        const query = { text, values: parameters as unknown[], types };
        const { rows, rowCount } = await client.query(query);
        return { rows: rows as Row[], numAffectedRows: BigInt(rowCount ?? 0) };
      } catch (error) {
        const explained = explain(error);
        if (explained !== error) markBroken();
        throw explained;
      }
    });
  } finally {
    client.release(broken);
    client.removeListener("error", markBroken);
  }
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
