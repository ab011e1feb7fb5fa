import { randomBytes } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { Banks } from "../../src/api/handles/memory.ts";
import { openRuntime } from "../../src/api/open.ts";
import { createApp } from "../../src/server/app.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { quantile } from "./throughput.ts";

// What one tenant can cost the others. Each case gives a ratio of two figures from this run, and the most it may be.

/** It costs nothing, as one in another process would. */
const embedder = {
  id: "flat",
  dimensions: 384,
  embed: async (texts) => texts.map(() => new Float32Array(384).fill(1)),
};

const [ana, bob] = [{ user_id: "ana" }, { user_id: "bob" }];

/** Made-up words from a vocabulary of 5,000, of which a few are common, as in real text. */
function prose(serial, words) {
  const word = (i) => Math.floor(5000 ** (((serial * 7919 + i * i) % 10_007) / 10_007));
  const spelt = (n) => [...String(n)].map((digit) => "ta ne ri so lu ma ke di po gu".split(" ")[digit]).join("");
  return Array.from({ length: words }, (_, i) => spelt(word(i)) + (i % 15 === 14 ? "." : "")).join(" ");
}

/** Runs `work` on a new store: a schema on PostgreSQL when given its URL, else a SQLite file. */
async function onStore(postgres, options, work) {
  const folder = mkdtempSync(join(tmpdir(), "ingat-load-"));
  const postgresSchema = `load_${randomBytes(6).toString("hex")}`;
  const location = postgres ? { store: postgres, postgresSchema } : { store: join(folder, "ingat.db") };
  const runtime = await openRuntime({ ...location, model: false, embedder: false, worker: false, ...options });
  try {
    return await work(await new Banks(runtime, "default").open("default"), runtime, location);
  } finally {
    await runtime.close();
    const pool = postgres && new pg.Pool({ connectionString: postgres });
    await pool?.query(`drop schema ${postgresSchema} cascade`).finally(() => pool.end());
    rmSync(folder, { recursive: true });
  }
}

async function medianMs(times, work) {
  const all = [];
  for (let i = 0; i < times; i++) {
    const started = performance.now();
    await work(i);
    all.push(performance.now() - started);
  }
  return quantile(all, 0.5);
}

function cpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

/** The longest hold on the event loop during `work`, and all of them. Time lost to other processes does not count. */
async function holds(work) {
  let [longest, total, wall, cpu] = [0, 0, performance.now(), cpuMs()];
  const tick = () => {
    const held = Math.min(performance.now() - wall, cpuMs() - cpu);
    [longest, total, wall, cpu] = [Math.max(longest, held), total + held, performance.now(), cpuMs()];
  };
  const ticks = setInterval(tick, 1);
  await work().finally(() => clearInterval(ticks));
  tick();
  return [longest, total];
}

/** The longest stall in one large request and in the first context after it, against that request's work. */
function stall(postgres, count, words) {
  return onStore(postgres, { embedder }, async (memory, runtime) => {
    const app = createApp(runtime);
    await memory.scope(bob).record("Warm up");
    await memory.scope(bob).context("Warm up");
    const events = Array.from({ length: count }, (_, i) => ({ text: prose(i, words).slice(0, 1_000_000) }));
    const body = Buffer.from(JSON.stringify({ scope: ana, events }));
    const headers = { "content-length": String(body.length) };
    const request = new Request("http://localhost/api/v1/banks/default/record", { method: "POST", body, headers });
    const [inRecord, total] = await holds(async () => {
      const response = await app.fetch(request);
      if (!response.ok) throw new Error(await response.text());
    });
    const [afterwards] = await holds(async () => {
      await memory.settle();
      await memory.scope(ana).context(prose(1, 8));
    });
    return [Math.max(inRecord, afterwards), total];
  });
}

/** Another tenant's write while 30 writes wait for a scope's lock, against the same write before. */
function lockedScope(postgres) {
  return onStore(postgres, {}, async (memory, _, { postgresSchema }) => {
    const write = (scope) => memory.scope(scope).record("One more line");
    await write(ana);
    await medianMs(30, () => write(bob));
    const before = await medianMs(60, () => write(bob));
    const holder = new pg.Client(postgres);
    await holder.connect();
    await holder.query(`begin; select 1 from ${postgresSchema}.scopes where key like '%ana%' for update`);
    const waiting = Promise.all(Array.from({ length: 30 }, () => write(ana)));
    await sleep(200);
    const during = medianMs(60, () => write(bob));
    const blocked = await Promise.race([during.then(() => false), sleep(10_000, true, { ref: false })]);
    await holder.end();
    await Promise.all([waiting, during]);
    return [blocked ? 10_000 : await during, before];
  });
}

/** The time of one job with 20,000 waiting, against 2,000, in alternating rounds. */
function jobCost(postgres, scopeFor) {
  const withBacklog = (size, work) => {
    let onCall = () => {};
    const model = scriptedModel(() => {
      onCall();
      return [];
    });
    return onStore(postgres, { model }, async (memory, { engine: { store } }) => {
      // Copies of one real job, since recording 20,000 would take most of the run.
      await memory.scope(ana).record("I live in Lyon", { learn: { flush: "now" } });
      await copyJobs(store, size, scopeFor);
      return work(async () => {
        const [enough, times] = [new AbortController(), []];
        onCall = () => times.push(performance.now()) === 40 && enough.abort();
        await memory.settle({ signal: enough.signal }).catch((error) => enough.signal.aborted || Promise.reject(error));
        return (times[39] - times[7]) / 32;
      });
    });
  };
  return withBacklog(20_000, (long) =>
    withBacklog(2000, async (short) => {
      const rounds = [];
      for (let round = 0; round < 15; round++) rounds.push([await long(), await short()]);
      return [0, 1].map((side) =>
        quantile(
          rounds.map((round) => round[side]),
          0.5,
        ),
      );
    }),
  );
}

async function copyJobs(store, size, scopeFor) {
  const { db } = store;
  const [scope, event, job] = await Promise.all(
    ["scopes", "events", "jobs"].map((table) => db.selectFrom(table).selectAll().executeTakeFirst()),
  );
  await store.transaction(async (tx) => {
    for (let start = 0; start < size; start += 250) {
      const serials = Array.from({ length: 250 }, (_, i) => start + i + 1000);
      const insert = (table, row) =>
        tx
          .insertInto(table)
          .values(serials.map(row))
          .onConflict((conflict) => conflict.doNothing())
          .execute();
      await insert("scopes", (n) => ({ ...scope, pk: scopeFor(n), key: `{"user_id":"${scopeFor(n)}"}` }));
      await insert("events", (n) => ({ ...event, pk: n, scope_pk: scopeFor(n), id: `${n}`, sequence: n, time: n }));
      await insert("jobs", (n) => ({ ...job, pk: n, scope_pk: scopeFor(n), id: `${n}` }));
      await insert("job_events", (n) => ({ job_pk: n, event_pk: n }));
    }
  });
  // As PostgreSQL's autovacuum would within a minute.
  for (const table of store.kind === "postgres" ? ["scopes", "events", "jobs", "job_events"] : []) {
    await store.query(`analyze ${store.table(table)}`, []);
  }
}

/** A `forget` that finds nothing, against one that rewrites a file of some 20 MB while another scope writes. */
function idleForget() {
  return onStore(undefined, {}, async (memory) => {
    const scope = memory.scope(ana);
    await scope.record(Array.from({ length: 2000 }, (_, i) => ({ id: `${i}`, text: prose(i, 500) })));
    const write = () => memory.scope(bob).record("One more line");
    const real = await medianMs(3, (i) => Promise.all([scope.forget({ events: [`${i}`] }), sleep(80).then(write)]));
    return [await medianMs(20, () => scope.forget({ events: ["none"] })), real];
  });
}

export async function compareTenants(postgres, faults, only = "") {
  const onBoth = (name, most, run) => [
    [`${name}, SQLite`, most, () => run(undefined)],
    [`${name}, PostgreSQL`, most, () => run(postgres)],
  ];
  const cases = [
    ...onBoth("Longest stall in a record of 10,000 events", 0.05, (store) => stall(store, 10_000, 100)),
    ...onBoth("Longest stall in a record of 30 MB", 0.05, (store) => stall(store, 30, 200_000)),
    ["A write beside a locked scope, PostgreSQL", 2, () => lockedScope(postgres)],
    ...onBoth("A job among 20,000, each in its own scope", 1.2, (store) => jobCost(store, (n) => n)),
    ...onBoth("A job among 20,000 in 4 scopes", 1.2, (store) => jobCost(store, (n) => 1000 + (n % 4))),
    ["A forget that erases nothing, SQLite", 0.05, idleForget],
  ];
  const rows = {};
  for (const [name, most, run] of cases.filter(([name]) => name.includes(only))) {
    const [ms, against] = await run();
    rows[name] = {
      ms: +ms.toFixed(2),
      against: +against.toFixed(2),
      ratio: +(ms / against).toFixed(3),
      "at most": most,
    };
    if (ms / against > most) faults.push(`${name}: over ${most}.`);
  }
  return rows;
}
