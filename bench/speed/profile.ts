import { openStore } from "../../src/store/open.ts";
import { kindsIn, locate, open, populate, storeNames, type Workplace } from "./fixtures.ts";
import { compared, medians, type Row } from "./timing.ts";

const fields = ["name", "city", "job", "stack", "goal"];
const profiles = {
  user: { type: "object", properties: Object.fromEntries(fields.map((field) => [field, { type: "string" }])) },
};
/** One read is too quick for the clock. */
const readsPerRound = 50;

export async function profileRead(place: Workplace): Promise<Row[]> {
  const rows: Row[] = [];
  for (const kind of kindsIn(place)) {
    const location = locate(place, kind, "profiles");
    const memory = await open({ ...location, profiles, embedder: false });
    await populate(place, `profiles.${kind}`, { short: 100, long: 1000 }, async (user_id, numbers) => {
      for (const n of numbers) await memory.scope({ user_id }).setProfile("user", { [fields[n % 5]]: `value ${n}` });
    });
    const store = await openStore(location);
    const byKey = `select profiles from ${store.table("scopes")} where pk = ${kind === "sqlite" ? "?" : "$1"}`;
    const repeated = (read: () => Promise<unknown>) => async () => {
      for (let i = 0; i < readsPerRound; i++) await read();
    };
    const [short, long] = ["short", "long"].map((user_id) => memory.scope({ user_id }));
    const times = await medians(
      {
        bare: repeated(async () => JSON.parse((await store.query(byKey, [1]))[0].profiles)),
        short: repeated(() => short.profile("user")),
        long: repeated(() => long.profile("user")),
      },
      { rounds: 100 },
    );
    await Promise.all([memory.close(), store.close()]);
    const [bare, few, many] = [times.bare, times.short, times.long].map((time) => time / readsPerRound);
    rows.push(
      compared(`Profile read, ${storeNames[kind]}`, few, ["primary-key read", bare], 3),
      compared("  with 1,000 revisions", many, ["with 100", few], 1.3),
    );
  }
  return rows;
}
