import { Agent, request } from "node:http";
import { scopes } from "./mixed.ts";

const rounds = 5;

/** `fetch` costs more than the server does, and would hide the difference between the two routes. */
function send(url, { body, ...options }) {
  return new Promise((resolve, reject) => {
    request(url, options, (response) => {
      if (response.statusCode !== 200) reject(new Error(`${url} answered ${response.statusCode}.`));
      response.resume().on("end", resolve);
    })
      .on("error", reject)
      .end(body);
  });
}

async function measure(target, call, clients, seconds) {
  const agent = new Agent({ keepAlive: true });
  const before = await target.usage();
  const started = performance.now();
  let requests = 0;
  async function client() {
    while (performance.now() - started < seconds * 1000) await call(agent, requests++ % scopes.length);
  }
  await Promise.all(Array.from({ length: clients }, client));
  const perSecond = requests / ((performance.now() - started) / 1000);
  agent.destroy();
  return { perSecond, cpu: ((await target.usage()).cpu - before.cpu) / requests };
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.floor((values.length - 1) * share)];

/** Medians of rounds that alternate, so that other work on the machine weighs on both alike. */
export async function compareWithBare({ server, bare, apiKey, pks, clients, seconds }) {
  const headers = { authorization: `Bearer ${apiKey}`, "content-type": "application/json" };
  const readProfile = (agent, place) =>
    send(`${server.url}/api/v1/banks/default/profile`, {
      agent,
      method: "POST",
      headers,
      body: JSON.stringify({ scope: scopes[place], id: "user" }),
    });
  const readRow = (agent, place) => send(`${bare.url}/${pks[place]}`, { agent });
  const pairs = [];
  for (let round = 0; round <= rounds; round++) {
    const profile = await measure(server, readProfile, clients, seconds);
    const row = await measure(bare, readRow, clients, seconds);
    // The first round warms both up.
    if (round > 0) pairs.push({ profile, row, ratio: profile.perSecond / row.perSecond });
  }
  const median = (pick) => quantile(pairs.map(pick), 0.5);
  const describe = (side) => ({
    "requests a second": Math.round(median((pair) => pair[side].perSecond)),
    "server µs a request": Math.round(median((pair) => pair[side].cpu)),
  });
  return { routes: { profile: describe("profile"), bare: describe("row") }, ratios: pairs.map((pair) => pair.ratio) };
}
