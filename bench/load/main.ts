import { randomBytes } from "node:crypto";
import { availableParallelism, cpus } from "node:os";
import { parseArgs } from "node:util";
import { createKey } from "../../src/server/keys.ts";
import { openStore } from "../../src/store/open.ts";
import { runMixed } from "./mixed.ts";
import { startProcess } from "./processes.ts";
import { compareTenants } from "./tenants.ts";
import { compareWithBare, quantile } from "./throughput.ts";

const { values } = parseArgs({
  options: {
    store: { type: "string", default: process.env.INGAT_TEST_POSTGRES ?? "" },
    clients: { type: "string", default: "64" },
    seconds: { type: "string", default: "20" },
    only: { type: "string" },
  },
});
const [clients, seconds] = [Number(values.clients), Number(values.seconds)];
if (!/^postgres(ql)?:/.test(values.store) || !(clients >= 1 && seconds > 0)) {
  console.error("Usage: npm run bench:load -- --store postgres://… [--clients 64] [--seconds 20] [--only WORDS]");
  console.error("It needs pgvector. It works in a schema of its own, which it drops.");
  process.exit(2);
}

const faults: string[] = [];
if ((values.only ?? "servers") === "servers") await runServers();
if (values.only !== "servers") console.table(await compareTenants(values.store, faults, values.only));

console.log(`${faults.length} errors`);
for (const fault of [...new Set(faults)].slice(0, 10)) console.log(`  ${fault}`);
process.exitCode = faults.length > 0 ? 1 : 0;

async function runServers() {
  const location = { store: values.store, postgresSchema: `load_${randomBytes(6).toString("hex")}` };
  const store = await openStore(location);
  const running = [];
  try {
    const { key: apiKey } = await createKey(store);
    for (const role of ["server", "server", "worker", "worker", "bare"] as const) {
      running.push(await startProcess(role, location, faults));
    }
    const [server, second, ...others] = running;
    console.log(`${availableParallelism()} cores of ${cpus()[0].model}, Node ${process.version}`);
    console.log(`${clients} clients for ${seconds} s on two servers and two workers`);

    const { latencies, audit } = await runMixed({ urls: [server.url, second.url], apiKey, clients, seconds, faults });
    const timings = [...latencies].map(([name, ms]) => [
      name,
      { calls: ms.length, "median ms": Math.round(quantile(ms, 0.5)), "p99 ms": Math.round(quantile(ms, 0.99)) },
    ]);
    console.table(Object.fromEntries(timings));
    console.table(audit);
    const bare = others.pop();
    const calls = await Promise.all(others.map(async (worker) => (await worker.usage()).modelCalls));
    console.log(`Model calls by worker: ${calls.join(", ")}`);
    if (Object.values(audit).some(({ lost, doubled }) => lost + doubled > 0))
      faults.push("A write was lost or doubled.");

    const pks = (await store.db.selectFrom("scopes").select("pk").execute()).map((row) => row.pk);
    const { routes, ratios } = await compareWithBare({ server, bare, apiKey, pks, clients, seconds: seconds / 10 });
    console.table(routes);
    const [lowest, median, highest] = [0, 0.5, 1].map((share) => quantile(ratios, share));
    console.log(
      `Profile reads reach ${median.toFixed(2)} of the bare route (${lowest.toFixed(2)} to ${highest.toFixed(2)}).`,
    );
    if (median < 0.5) faults.push("Profile reads fell below half of the bare route.");
  } finally {
    await Promise.all(running.map((child) => child.stop()));
    await store.query(`drop schema ${location.postgresSchema} cascade`, []);
    await store.close();
  }
}
