import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type MemoryOptions, openMemory } from "../../src/index.ts";
import { embedder, turn } from "./corpus.ts";

/** Where stores are built, once, and kept between runs. */
export interface Workplace {
  folder: string;
  /** The URL of the benchmark's own database, if there is a server. */
  postgres: string | undefined;
}

export type StoreKind = "sqlite" | "postgres";
export const storeNames = { sqlite: "SQLite", postgres: "PostgreSQL" };

/** How many turns each user has. */
export type Population = Record<string, number>;

/** The user whose searches are timed. */
export const subject = "subject";

export function crowd(users: number, turnsEach: number, subjectTurns = 10_000): Population {
  const others = Array.from({ length: users }, (_, n) => [`user${n}`, turnsEach]);
  return { [subject]: subjectTurns, ...Object.fromEntries(others) };
}

export function kindsIn(place: Workplace): StoreKind[] {
  return place.postgres ? ["sqlite", "postgres"] : ["sqlite"];
}

export function locate(place: Workplace, kind: StoreKind, name: string) {
  mkdirSync(place.folder, { recursive: true });
  return kind === "sqlite"
    ? { store: join(place.folder, `${name}.db`) }
    : { store: place.postgres, postgresSchema: name };
}

export function open(options: MemoryOptions) {
  const onError = (error) => {
    console.error(`The run is void: ${error.message}`);
    process.exit(1);
  };
  return openMemory({ model: false, worker: false, embedder, onError, ...options });
}

const rounds = 10;

/**
 * Hands over the turns in ten rounds, so that a large user's rows are spread through the store. A file notes how far it
 * got, so that an interrupted build goes on.
 */
export async function populate(
  place: Workplace,
  name: string,
  population: Population,
  write: (user: string, numbers: number[]) => Promise<unknown>,
): Promise<void> {
  mkdirSync(place.folder, { recursive: true });
  const file = join(place.folder, `${name}.built`);
  const built = existsSync(file) ? Number(readFileSync(file, "utf8")) : 0;
  let step = 0;
  for (let round = 0; round < rounds; round++) {
    for (const [index, [user, turns]] of Object.entries(population).entries()) {
      const spread = turns > 1000;
      if ((!spread && index % rounds !== round) || ++step <= built) continue;
      if (step === built + 1) console.error(`Building ${name}…`);
      const [from, to] = spread ? [round, round + 1].map((part) => Math.floor((turns * part) / rounds)) : [0, turns];
      await write(
        user,
        Array.from({ length: to - from }, (_, i) => from + i),
      );
      writeFileSync(file, String(step));
    }
  }
}

/** A store filled through the public API. Returns the options that open it. */
export async function fixture(
  place: Workplace,
  kind: StoreKind,
  name: string,
  population: Population,
  eventOf: (user: string, n: number) => object = turn,
) {
  const location = locate(place, kind, name);
  const memory = await open(location);
  await populate(place, `${name}.${kind}`, population, (user_id, numbers) =>
    memory.scope({ user_id }).record(
      numbers.map((n) => eventOf(user_id, n)),
      { learn: false },
    ),
  );
  await memory.settle();
  await memory.close();
  return location;
}
