import { setTimeout as sleep } from "node:timers/promises";
import { connectMemory } from "../../src/client/index.ts";

const schema = { type: "object", properties: { city: { type: "string" }, visit: { type: "string" } } };

/** Fewer scopes than clients, so that clients on both servers contend for each. */
export const scopes = Array.from({ length: 16 }, (_, index) => ({ user_id: `user-${index}` }));

/** Each client goes through these in turn, and writes down what the server acknowledged. */
const actions = [
  ["record", record],
  ["profile", ({ here }) => here.profile("user")],
  ["search", ({ here }) => here.search("parcel order")],
  ["setProfile", setProfile],
  ["profile", ({ here }) => here.profile("user")],
  ["context", ({ here }) => here.context("Which parcels did I order?")],
  ["record on both servers", recordTwice],
  ["profile", ({ here }) => here.profile("user")],
];

const eventFor = (serial) => ({ id: serial, text: `I ordered parcel number ${serial}` });

async function record({ here, there, serial, written }) {
  await here.record(eventFor(serial));
  written.events.push(serial);
  await there.events.get(serial);
}

async function recordTwice({ here, there, serial, written }) {
  await Promise.all([here.record(eventFor(serial)), there.record(eventFor(serial))]);
  written.events.push(serial);
}

async function setProfile({ here, serial, written }) {
  await here.setProfile("user", { visit: serial });
  written.visits.push(serial);
}

export async function runMixed({ urls, apiKey, clients, seconds, faults }) {
  const onError = (error) => faults.push(`client: ${error.message}`);
  const memories = await Promise.all(
    urls.map((url) => connectMemory({ url, apiKey, profiles: { user: schema }, onError })),
  );
  const [memory] = memories;
  await memory.configure({ flush: { count: 8, idle: "500ms" } });
  for (const scope of scopes) await memory.scope(scope).setProfile("user", { city: "Lyon" });
  // The first context loads the tokenizer.
  for (const each of memories) await each.scope(scopes[0]).context("Lyon");

  const ledger = scopes.map(() => ({ events: [], visits: [] }));
  const latencies = new Map(actions.map(([name]) => [name, []]));
  const endsAt = performance.now() + seconds * 1000;
  let serial = 100_000_000;
  async function client(index) {
    for (let step = index; performance.now() < endsAt; step++) {
      const [name, act] = actions[step % actions.length];
      const place = Math.floor(index / 2) % scopes.length;
      const [here, there] = [index, index + 1].map((side) => memories[side % 2].scope(scopes[place]));
      const started = performance.now();
      await act({ here, there, serial: String(serial++), written: ledger[place] }).catch(onError);
      latencies.get(name).push(performance.now() - started);
    }
  }
  await Promise.all(Array.from({ length: clients }, (_, index) => client(index)));

  const drainedBy = Date.now() + 180_000;
  while ((await memory.status()).pending.jobs > 0 && Date.now() < drainedBy) await sleep(500);
  const { pending, failed } = await memory.status();
  if (pending.jobs + failed.jobs > 0)
    faults.push(`The queue holds ${pending.jobs} pending and ${failed.jobs} failed jobs.`);
  return { latencies, audit: await audit(memory, ledger) };
}

async function everything(list, options = {}) {
  const { items, next } = await list({ ...options, limit: 1000 });
  return next ? [...items, ...(await everything(list, { ...options, cursor: next }))] : items;
}

async function audit(memory, ledger) {
  const totals = Object.fromEntries(
    ["events", "learned facts", "profile writes"].map((name) => [name, { written: 0, lost: 0, doubled: 0 }]),
  );
  function compare(name, written, found) {
    const present = new Set(found);
    const kept = written.filter((serial) => present.has(serial)).length;
    totals[name].written += written.length;
    totals[name].lost += written.length - kept;
    totals[name].doubled += found.length - kept;
  }
  for (const [place, written] of ledger.entries()) {
    const scope = memory.scope(scopes[place]);
    const events = await everything((page) => scope.events.list(page));
    compare(
      "events",
      written.events,
      events.map((event) => event.id),
    );
    // A job that ran twice would leave one fact with two revisions.
    const learned = [];
    for (const { id } of await everything((page) => scope.memories.list(page), { kinds: ["fact"] })) {
      learned.push(...(await scope.history({ memory: id })).map(({ value }) => value.slice(-9)));
    }
    compare("learned facts", written.events, learned);
    const visits = await scope.history({ profile: "user", field: "visit" });
    compare(
      "profile writes",
      written.visits,
      visits.map(({ value }) => value),
    );
  }
  return totals;
}
