import { viewOf } from "../../src/recall/record.ts";
import { Arena } from "../../src/recall/vectors/arena.ts";
import { encodeCodes } from "../../src/recall/vectors/quantize.ts";
import { noCosine, VectorRows } from "../../src/recall/vectors/rows.ts";
import { dimensions, questions, turn, vectorOf } from "./corpus.ts";
import { crowd, fixture, kindsIn, open, type StoreKind, storeNames, subject, type Workplace } from "./fixtures.ts";
import { compared, median, medians, ms, type Row } from "./timing.ts";

export const question = (round: number) => questions[round % questions.length];
export const searching = (memory) => (round: number) => memory.scope({ user_id: subject }).search(question(round));

export const standardCrowd = crowd(90, 1000);
export const standard = (place: Workplace, kind: StoreKind) => fixture(place, kind, "standard", standardCrowd);
export const million = (place: Workplace) => fixture(place, "sqlite", "million", crowd(999, 991));

const subjectVectors = (count: number) => Array.from({ length: count }, (_, n) => vectorOf(turn(subject, n).text));

/** The cosine of every vector, from one contiguous array, with no ranking. */
function plainLoop(count: number) {
  const all = new Float32Array(count * dimensions);
  for (const [row, vector] of subjectVectors(count).entries()) all.set(vector, row * dimensions);
  const cosines = new Float32Array(count);
  return (round: number) => {
    const query = vectorOf(question(round));
    for (let row = 0, at = 0; row < count; row++) {
      let sum = 0;
      for (let i = 0; i < 384; i++) sum += query[i] * all[at++];
      cosines[row] = sum;
    }
  };
}

async function firstSearch(location): Promise<number> {
  const times = [];
  for (let round = 0; round < 5; round++) {
    const memory = await open(location);
    const start = performance.now();
    await searching(memory)(round);
    times.push(performance.now() - start);
    await memory.close();
  }
  return median(times);
}

export async function tenThousand(place: Workplace): Promise<Row[]> {
  const rows: Row[] = [];
  for (const kind of kindsIn(place)) {
    const location = await standard(place, kind);
    const memory = await open(location);
    const scope = memory.scope({ user_id: subject });
    const times = await medians({ search: searching(memory), loop: plainLoop(10_000) });
    const context = (round: number) => scope.context(question(round));
    const contexts = await medians({ context, loop: plainLoop(10_000) }, { rounds: 100 });
    const added: string[] = [];
    const write = async (round: number) => {
      const [{ id }] = await scope.record({ ...turn(subject, 10_000 + round), id: undefined }, { learn: false });
      added.push(id);
    };
    const writing = await medians(
      { after: { before: write, run: searching(memory) }, search: searching(memory) },
      { rounds: 60 },
    );
    await scope.forget({ events: added });
    await memory.close();

    const store = storeNames[kind];
    rows.push(
      compared(
        `Search, 10,000 of 100,000, ${store}`,
        times.search,
        ["Float32Array loop", times.loop],
        kind === "sqlite" ? 0.5 : undefined,
      ),
      compared("  straight after a write", writing.after, ["no write", writing.search], 2),
      { measure: "  first after opening", ingat: ms(await firstSearch(location)) },
      compared(
        "  a 1,000-token context",
        contexts.context,
        ["Float32Array loop", contexts.loop],
        kind === "sqlite" ? 1.5 : undefined,
      ),
    );
  }
  return rows;
}

export async function otherUsers(place: Workplace): Promise<Row[]> {
  const pairs = [{ kind: "sqlite", few: await standard(place, "sqlite"), many: await million(place), rows: [90, 990] }];
  if (place.postgres) {
    const few = await fixture(place, "postgres", "sparse", crowd(9, 1000));
    pairs.push({ kind: "postgres", few, many: await standard(place, "postgres"), rows: [9, 90] });
  }
  const rows: Row[] = [];
  for (const {
    kind,
    few,
    many,
    rows: [fewer, more],
  } of pairs) {
    const memories = [await open(few), await open(many)];
    const times = await medians({ few: searching(memories[0]), many: searching(memories[1]) });
    await Promise.all(memories.map((memory) => memory.close()));
    const measure = `Search beside ${more},000 other rows, ${storeNames[kind]}`;
    rows.push(compared(measure, times.many, [`beside ${fewer},000`, times.few], 1.3));
  }
  return rows;
}

export async function largeScope(place: Workplace): Promise<Row[]> {
  const count = 100_000;
  const location = await fixture(place, "sqlite", "large", { [subject]: count });
  const bare = new VectorRows(new Arena(dimensions));
  for (const [row, vector] of subjectVectors(count).entries()) bare.add(row, viewOf(encodeCodes([vector])), 0);
  const cosines = new Float32Array(count);
  const scan = (round: number) => bare.scan(vectorOf(question(round)), cosines.fill(noCosine));
  const memory = await open(location);
  const times = await medians({ search: searching(memory), scan });
  await memory.close();
  return [
    compared("Search, 100,000 in the scope, SQLite", times.search, ["bare int8 scan", times.scan], 3),
    { measure: "  first after opening", ingat: ms(await firstSearch(location)) },
  ];
}
