import { join } from "node:path";
import pg from "pg";
import { mem0Installed, mem0Missing, openMem0 } from "../peers/mem0.ts";
import { openTextbook } from "../peers/textbook.ts";
import { dimensions, embedder, turn, vectorOf } from "./corpus.ts";
import { open, populate, subject, type Workplace } from "./fixtures.ts";
import { question, searching, standard, standardCrowd } from "./search.ts";
import { compared, medians, type Row } from "./timing.ts";
import { exactTopTen } from "./vectors.ts";

async function filledMem0(place: Workplace, name: string, where) {
  const mem0 = await openMem0(embedder, where);
  await populate(place, name, standardCrowd, async (user, numbers) => {
    for (const n of numbers) await mem0.add(user, turn(user, n).text, `t${n}`);
  });
  return (round: number) => mem0.search(subject, question(round), 10);
}

export async function mem0Embedded(place: Workplace): Promise<Row[]> {
  if (!mem0Installed) return [{ measure: mem0Missing, ingat: "" }];
  const peer = await filledMem0(place, "mem0.sqlite", { file: join(place.folder, "mem0.db") });
  const memory = await open(await standard(place, "sqlite"));
  await medians({ search: searching(memory) });
  const times = await medians({ search: searching(memory), peer }, { rounds: 5, warmUp: 1 });
  await memory.close();
  return [compared("Search, 10,000 of 100,000, SQLite", times.search, ["mem0, embedded", times.peer])];
}

export async function mem0OnPostgres(place: Workplace): Promise<Row[]> {
  if (!place.postgres) return [];
  if (!mem0Installed) return [{ measure: mem0Missing, ingat: "" }];
  const peer = await filledMem0(place, "mem0.postgres", { url: place.postgres, table: "mem0" });
  const memory = await open(await standard(place, "postgres"));
  const client = new pg.Client(place.postgres);
  await client.connect();
  await medians({ search: searching(memory) });
  const race = async (name: string, change: string, most?: number) => {
    await client.query(`${change}; analyze mem0`);
    const times = await medians({ search: searching(memory), peer }, { rounds: 30, warmUp: 3 });
    return compared("Search, 10,000 of 100,000, PostgreSQL", times.search, [name, times.peer], most);
  };
  const rows = [
    await race("mem0 on pgvector", "drop index if exists mem0_by_user", 0.2),
    await race("the same, indexed by user", "create index mem0_by_user on mem0 ((payload->>'user_id'))"),
  ];
  await Promise.all([memory.close(), client.end()]);
  return rows;
}

export async function textbook(place: Workplace): Promise<Row[]> {
  if (!place.postgres) return [];
  const table = await openTextbook(place.postgres, "textbook", dimensions);
  const rowsOf = (user: string, numbers: number[]) =>
    numbers.map((n) => turn(user, n)).map(({ id, text }) => ({ id, text, vector: vectorOf(text) }));
  await populate(place, "textbook.postgres", standardCrowd, (user, numbers) => table.add(user, rowsOf(user, numbers)));
  await table.analyze();
  const peer = (round: number) => table.search(subject, vectorOf(question(round)), 10);
  const memory = await open(await standard(place, "postgres"));
  const times = await medians({ search: searching(memory), peer }, { rounds: 60 });

  const vectors = rowsOf(subject, [...Array(10_000).keys()]).map(({ vector }) => vector);
  let found = 0;
  for (let round = 0; round < 50; round++) {
    const exact = exactTopTen(vectors, vectorOf(question(round))).map((n) => `t${n}`);
    found += (await peer(round)).filter(({ id }) => exact.includes(id)).length;
  }
  await Promise.all([memory.close(), table.close()]);
  const name = `textbook, vector recall ${(found / 500).toFixed(2)}`;
  return [compared("Search, 10,000 of 100,000, PostgreSQL", times.search, [name, times.peer])];
}
