import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { audit } from "./audit.ts";
import { Crowd } from "./crowd.ts";
import { mountDisk } from "./disk.ts";
import { startModel } from "./model.ts";
import { startPostgres } from "./postgres.ts";
import { rewind } from "./rewind.ts";

const { values } = parseArgs({
  options: {
    kills: { type: "string", default: "200" },
    seed: { type: "string", default: "1" },
    only: { type: "string" },
    command: { type: "string", default: fileURLToPath(new URL("../../dist/cli/main.js", import.meta.url)) },
    "postgres-bin": { type: "string", default: process.env.INGAT_BENCH_POSTGRES_BIN ?? "" },
  },
});
const kills = Number(values.kills);
const killsPerRestart = 20;
const expectedErrors = new Set(["store_unavailable", "model_unavailable", "bad_model_reply"]);

let seed = Number(values.seed);
function random(): number {
  seed = (seed * 48271) % 2147483647;
  return seed / 2147483647;
}

async function until(condition: () => boolean, what: string): Promise<void> {
  for (let waited = 0; !condition(); waited += 100) {
    if (waited > 120_000) throw new Error(`Gave up waiting for ${what}.`);
    await sleep(100);
  }
}

async function killRepeatedly(crowd: Crowd, role: "writer" | "worker", afterKill: () => Promise<void>): Promise<void> {
  for (let count = 0; count < kills / 2; count++) {
    const child = crowd.start(role);
    // Some die while they start, which the first time includes making the tables.
    if (random() > 0.15) await child.ready;
    await sleep(random() * (role === "writer" ? 400 : 1200));
    await child.kill();
    await afterKill();
  }
}

/** Writes until the store refuses, then frees the space. The same processes must carry on. */
async function runOutOfSpace(
  crowd: Crowd,
  disk: ReturnType<typeof mountDisk>,
  recover: () => Promise<unknown>,
): Promise<void> {
  const children = [crowd.start("writer", 100_000), crowd.start("worker")];
  await Promise.all(children.map((child) => child.ready));
  const refusals = () => crowd.errors.get("store_unavailable") ?? 0;
  const refusalsBefore = refusals();
  disk.fill(64 * 1024);
  await until(() => refusals() > refusalsBefore + 10, "the store to run out of space");
  disk.free();
  await recover();
  const storedBefore = crowd.stored.length;
  await until(() => crowd.stored.length > storedBefore + 5, "writes to succeed again");
  await Promise.all(children.map((child) => child.kill()));
}

async function run(kind: string) {
  const disk = mountDisk();
  const model = await startModel(random);
  const postgres = kind === "postgres" ? await startPostgres(values["postgres-bin"], disk.folder) : undefined;
  const location = { store: postgres?.url ?? join(disk.folder, "ingat.db") };
  const crowd = new Crowd(location, model.url);
  const done = { kills: 0, restarts: 0 };
  try {
    // It lives through every restart, and takes over from the workers that die.
    const survivor = crowd.start("worker");
    const afterKill = async () => {
      if (++done.kills % killsPerRestart !== killsPerRestart / 2 || !postgres) return;
      const writer = crowd.start("writer");
      await writer.ready;
      await postgres.restart();
      done.restarts++;
      const storedBefore = crowd.stored.length;
      await until(() => crowd.stored.length > storedBefore + 3, "writes after a restart");
      await writer.kill();
    };
    await Promise.all([killRepeatedly(crowd, "writer", afterKill), killRepeatedly(crowd, "worker", afterKill)]);
    await survivor.kill();
    if (disk.canFill) await runOutOfSpace(crowd, disk, async () => postgres?.restart());

    model.state.faultRate = 0;
    const unexpectedErrors = [...crowd.errors].filter(([code]) => !expectedErrors.has(code));
    if (unexpectedErrors.length > 0) console.error("Unexpected errors:", unexpectedErrors);
    const faults = {
      ...(await audit(location, model.url, crowd)),
      crashes: crowd.crashes,
      unexpectedErrors: unexpectedErrors.length,
    };
    if (Object.values(faults).some((count) => count > 0)) process.exitCode = 1;
    return {
      ...done,
      diskFilled: disk.canFill || "no: needs root",
      modelFaults: model.state.faults,
      acknowledged: crowd.stored.length,
      ...faults,
    };
  } finally {
    crowd.killAll();
    model.close();
    await postgres?.stop();
    disk.remove();
  }
}

async function goBack(how: "dump" | "standby") {
  const disk = mountDisk();
  const postgres = await startPostgres(values["postgres-bin"], disk.folder);
  try {
    const counts = await rewind(how, postgres, values.command);
    if (counts.leaked + counts.missed + counts.undone > 0) process.exitCode = 1;
    return counts;
  } finally {
    await postgres.stop();
    disk.remove();
  }
}

const cases: Record<string, () => Promise<object>> = {
  sqlite: () => run("sqlite"),
  postgres: () => run("postgres"),
  restore: () => goBack("dump"),
  failover: () => goBack("standby"),
};
for (const name of values.only?.split(",") ?? Object.keys(cases)) {
  const runCase = cases[name];
  if (!runCase) throw new Error(`--only takes ${Object.keys(cases).join(", ")}, and not ${name}.`);
  if (name === "sqlite" || values["postgres-bin"]) console.table({ [name]: await runCase() });
  else
    console.error(
      `Skipped ${name}. Name the folder that holds initdb and pg_ctl with --postgres-bin or INGAT_BENCH_POSTGRES_BIN.`,
    );
}
