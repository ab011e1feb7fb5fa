import { mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openStore } from "../../src/store/open.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { kindsIn, open, type StoreKind, storeNames, type Workplace } from "./fixtures.ts";
import { compared, medians, type Row } from "./timing.ts";

const properties = { city: { type: "string" }, books: { type: "array", items: { type: "string" } } };
const profiles = { user: { type: "object", properties } };
const sizes = { short: 100, long: 1000 };
const timing = { rounds: 20, warmUp: 3 };

/** Adds the last word of each message to the list. */
const reader = () =>
  scriptedModel(({ messages }) => [
    { when: /./, confirms: true },
    ...(JSON.parse(messages.at(-1).content).messages ?? []).map(({ text }) => ({
      when: text,
      profiles: { user: { books: [text.split(" ").at(-1)] } },
    })),
  ]);

/** A new store whose field has `size` revisions, and whose list has as many learned items. */
async function filled(place: Workplace, kind: StoreKind, folder: string, size: number) {
  const file = join(folder, `${size}.db`);
  const location = kind === "sqlite" ? { store: file } : { store: place.postgres, postgresSchema: `history_${size}` };
  if (kind === "postgres") {
    const store = await openStore(location);
    await store.query(`drop schema history_${size} cascade`, []);
    await store.close();
  }
  const options = { ...location, profiles, embedder: false, model: reader() };
  const filling = await open(options);
  for (let n = 0; n < size; n++) await filling.scope({ user_id: "field" }).setProfile("user", { city: `Town ${n}` });
  await filling.scope({ user_id: "list" }).remember(Array.from({ length: size }, (_, n) => `I read Book${n}`));
  const { books } = await filling.scope({ user_id: "list" }).profile("user");
  if (books?.length !== size) throw new Error(`The list has ${books?.length} items, not ${size}.`);
  await filling.scope({ user_id: "whole" }).setProfile("user", { books });
  await filling.close();
  const bytes = kind === "sqlite" ? statSync(file).size : 0;
  const memory = await open(options);
  const learnIn = (user_id) => (round) => memory.scope({ user_id }).remember(`I read Novel${round}`);
  const write = (round) => memory.scope({ user_id: "field" }).setProfile("user", { city: `City ${round}` });
  return { memory, bytes, write, learn: learnIn("list"), learnOnWhole: learnIn("whole") };
}

/** What a write costs as its memory's history grows. */
export async function longHistories(place: Workplace): Promise<Row[]> {
  const rows: Row[] = [];
  const folder = mkdtempSync(join(tmpdir(), "ingat-history-"));
  for (const kind of kindsIn(place)) {
    const [short, long] = [
      await filled(place, kind, folder, sizes.short),
      await filled(place, kind, folder, sizes.long),
    ];
    const writes = await medians({ short: short.write, long: long.write }, timing);
    const learns = await medians({ short: short.learn, long: long.learn, whole: long.learnOnWhole }, timing);
    await Promise.all([short.memory.close(), long.memory.close()]);
    rows.push(
      compared(
        `Write to a field with 1,000 revisions, ${storeNames[kind]}`,
        writes.long,
        ["with 100", writes.short],
        1.5,
      ),
      compared("  a learned item on a list of 1,000", learns.long, ["the same list, set at once", learns.whole], 1.5),
      compared("  the same", learns.long, ["a list of 100", learns.short]),
    );
    const ratio = Number((long.bytes / short.bytes).toPrecision(2));
    const size = ({ bytes }) => `${Math.round(bytes / 1000)} kB`;
    if (kind === "sqlite")
      rows.push({
        measure: "  its file",
        ingat: size(long),
        against: `with 100: ${size(short)}`,
        ratio,
        target: "≤ 10",
        met: ratio <= 10,
      });
  }
  rmSync(folder, { recursive: true });
  return rows;
}
