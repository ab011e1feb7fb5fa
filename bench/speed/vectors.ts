import { vectorOf } from "./corpus.ts";
import { fixture, kindsIn, open, storeNames, type Workplace } from "./fixtures.ts";
import type { Row } from "./timing.ts";

const sizes = [100, 1000, 10_000, 100_000];
const queries = Array.from({ length: 50 }, (_, n) => `query${n}`);

/** With no session and no word in common with a query, these rank by cosine alone. */
const row = (user: string, n: number) => ({ id: String(n), text: `${user}row${n}` });

export function exactTopTen(vectors: Float32Array[], query: Float32Array): number[] {
  const cosines = vectors.map((vector) => {
    let sum = 0;
    for (let i = 0; i < query.length; i++) sum += query[i] * vector[i];
    return sum;
  });
  const tenth = Float64Array.from(cosines).sort().at(-10);
  return [...cosines.keys()].filter((n) => cosines[n] >= tenth);
}

export async function vectorRecall(place: Workplace): Promise<Row[]> {
  const population = Object.fromEntries(sizes.map((size) => [`n${size}`, size]));
  const locations = [];
  for (const kind of kindsIn(place))
    locations.push({ kind, location: await fixture(place, kind, "exact", population, row) });
  const truths = Object.entries(population).map(([user, size]) => {
    const vectors = Array.from({ length: size }, (_, n) => vectorOf(row(user, n).text));
    return { user, exact: queries.map((query) => exactTopTen(vectors, vectorOf(query))) };
  });
  const rows: Row[] = [];
  for (const { kind, location } of locations) {
    const memory = await open(location);
    const recalls = [];
    for (const { user, exact } of truths) {
      let found = 0;
      for (const [i, query] of queries.entries()) {
        const hits = await memory.scope({ user_id: user }).search(query);
        found += hits.filter(({ id }) => exact[i].includes(Number(id))).length;
      }
      recalls.push(found / (10 * queries.length));
    }
    await memory.close();
    rows.push({
      measure: `Vector recall@10, scopes of 100 to 100,000, ${storeNames[kind]}`,
      ingat: recalls.map((recall) => recall.toFixed(3)).join(" "),
      target: "≥ 0.99",
      met: Math.min(...recalls) >= 0.99,
    });
  }
  return rows;
}
