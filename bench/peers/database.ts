import pg from "pg";

export const postgresMissing = "PostgreSQL is left out. Name a server with --postgres URL or INGAT_TEST_POSTGRES.";

/** A database of the benchmark's own on the given server, since mem0 writes to the public schema. */
export async function benchDatabase(server: string, name: string) {
  async function run(statement: string, values: string[] = []) {
    const client = new pg.Client(server);
    await client.connect();
    return client.query(statement, values).finally(() => client.end());
  }
  if ((await run("select 1 from pg_database where datname = $1", [name])).rowCount === 0) {
    await run(`create database ${name}`);
  }
  const url = new URL(server);
  url.pathname = `/${name}`;
  return { url: url.href, drop: () => run(`drop database ${name}`) };
}
