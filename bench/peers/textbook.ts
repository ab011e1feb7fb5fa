import pg from "pg";

export const textbookName = "Textbook: ivfflat, filter by user";

const literal = (vector: Float32Array) => `[${vector.join(",")}]`;

/** One table, one ivfflat index made with it, and a filter by user: the recipe of most tutorials. */
export async function openTextbook(url: string, table: string, dimensions: number) {
  const client = new pg.Client(url);
  await client.connect();
  await client.query("create extension if not exists vector");
  await client.query(`create table if not exists ${table} (
    id text, user_id text, content text, embedding vector(${dimensions}), primary key (id, user_id))`);
  await client.query(
    `create index if not exists ${table}_index on ${table} using ivfflat (embedding vector_cosine_ops) with (lists = 100)`,
  );
  return {
    async add(user: string, rows: { id: string; text: string; vector: Float32Array }[]) {
      await client.query(
        `insert into ${table} select id, $1, content, embedding::vector
         from unnest($2::text[], $3::text[], $4::text[]) as given (id, content, embedding) on conflict do nothing`,
        [user, rows.map(({ id }) => id), rows.map(({ text }) => text), rows.map(({ vector }) => literal(vector))],
      );
    },
    analyze: () => client.query(`analyze ${table}`),
    async search(user: string, vector: Float32Array, limit: number): Promise<{ id: string; text: string }[]> {
      const text = `select id, content as text from ${table} where user_id = $1 order by embedding <=> $2 limit $3`;
      return (await client.query(text, [user, literal(vector), limit])).rows;
    },
    close: () => client.end(),
  };
}
