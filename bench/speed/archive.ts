import { manualClock } from "../../src/testing/index.ts";
import { turn } from "./corpus.ts";
import { kindsIn, locate, open, populate, type StoreKind, storeNames, subject, type Workplace } from "./fixtures.ts";
import { question, searching } from "./search.ts";
import { compared, medians, ms, type Row } from "./timing.ts";

const active = 5000;

/** A scope whose first turns were recorded a year before the rest, and have been archived by age. */
async function withArchive(place: Workplace, kind: StoreKind, archived: number) {
  const name = `archive_${archived}`;
  const clock = manualClock();
  const memory = await open({ ...locate(place, kind, name), clock });
  const recordFrom = (first: number) => (user_id: string, numbers: number[]) =>
    memory.scope({ user_id }).record(
      numbers.map((n) => turn(user_id, first + n)),
      { learn: false },
    );
  await populate(place, `${name}.old.${kind}`, { [subject]: archived }, recordFrom(0));
  clock.advance("365d");
  await populate(place, `${name}.new.${kind}`, { [subject]: active }, recordFrom(archived));
  await memory.settle();
  await memory.maintain();
  const hits = await memory.scope({ user_id: subject }).search(question(0), { limit: 1000 });
  if (hits.some(({ id }) => Number(id.slice(1)) < archived)) throw new Error("The old turns were not archived.");
  return memory;
}

export async function archive(place: Workplace): Promise<Row[]> {
  const rows: Row[] = [];
  for (const kind of kindsIn(place)) {
    const [small, large] = [await withArchive(place, kind, 5000), await withArchive(place, kind, 50_000)];
    const times = await medians({ small: searching(small), large: searching(large) });
    const cold = (round: number) => large.scope({ user_id: subject }).search(question(round), { archived: true });
    const { cold: coldMs } = await medians({ cold }, { rounds: 1, warmUp: 0 });
    await Promise.all([small.close(), large.close()]);
    rows.push(
      compared(`Search beside 50,000 archived, ${storeNames[kind]}`, times.large, ["beside 5,000", times.small], 1.3),
      { measure: "  the first search of that archive too", ingat: ms(coldMs) },
    );
  }
  return rows;
}
