import { expect, it } from "vitest";
import { routes } from "../../src/memory-bank/routes.ts";
import { createApp } from "../../src/server/app.ts";
import { createKey } from "../../src/server/keys.ts";
import { furnish } from "./requests.ts";
import { ana, budi, clientOf, eachServer, idOf } from "./support.ts";

const reads = (route) => /^GET|:retrieve/.test(route);
const aboutTheBank = (route) => /^\w+ banks(\/\{\})?$/.test(route);
const acrossScopes = (route) => /^GET banks\/\{\}\/\w+$|:purge/.test(route);
const namesAScope = (route) => route.startsWith("POST") && !/\/\{\}\/\w+\/\{\}/.test(route);

/** Each kind of key, and the status that it gets on ana's data. `home` is the name of her bank. */
const kinds = {
  "no key": [undefined, () => 401],
  "a full key": [() => ({}), () => 200],
  "a key that reads": [() => ({ readOnly: true }), (route) => (reads(route) ? 200 : 403)],
  "a key for the bank": [(home) => ({ bank: home }), (route) => (route === "POST banks" ? 403 : 200)],
  "a key for another bank": [() => ({ bank: "other" }), (route) => (route === "GET banks" ? 200 : 403)],
  "a key for the scope": [() => ({ scope: ana }), (route) => (aboutTheBank(route) ? 403 : 200)],
  "a key that reads the scope in the bank": [
    (home) => ({ bank: home, scope: ana, readOnly: true }),
    (route) => (reads(route) && !aboutTheBank(route) ? 200 : 403),
  ],
  "a key for another scope": [
    () => ({ scope: budi }),
    (route) => (acrossScopes(route) ? 200 : aboutTheBank(route) || namesAScope(route) ? 403 : 404),
  ],
};

eachServer("Memory Bank's keys", (start) => {
  async function clientWith({ runtime }, limits, header = "x-goog-api-key") {
    const { key } = await createKey(runtime.engine.store, limits);
    return clientOf(createApp(runtime), limits && { [header]: header === "authorization" ? `Bearer ${key}` : key });
  }

  it.each(Object.keys(kinds))("holds %s to its reach on every route", async (kind) => {
    const server = await start();
    const { api, bank, facts } = server;
    const [limits, statusOf] = kinds[kind];
    const requests = await furnish(api, bank, ana);
    expect(Object.keys(requests).sort()).toEqual(Object.keys(routes).sort());
    const client = await clientWith(server, limits?.(idOf(bank)));
    const anasData = async () => [await facts(), await api.get(`${bank}/sessions`), await api.get(bank)];
    const before = await anasData();
    for (const [route, [path, body]] of Object.entries(requests)) {
      const answer = await client.send(route.split(" ")[0], path, body);
      expect(answer.status, route).toBe(statusOf(route));
      if (answer.status !== 200) expect(answer.body.error.code).toBe(answer.status);
      if (kind.includes("another")) expect(JSON.stringify(answer.body)).not.toMatch(/"ana"|secret|tea|contextSpec/);
    }
    if (statusOf("DELETE banks/{}/memories/{}") !== 200) expect(await anasData()).toEqual(before);
  });

  it("lets no filter, token, session source, operation or chosen id carry a key past its scope", async () => {
    const server = await start();
    const { api, bank, facts } = server;
    const [anas, budis] = [await furnish(api, bank, ana), await furnish(api, bank, budi)];
    const sessionOf = (requests) => requests["GET banks/{}/sessions/{}"][0];
    const client = await clientWith(server, { scope: budi }, "authorization");

    const { nextPageToken: pageToken } = await api.get(`${bank}/memories`, { pageSize: 1 });
    for (const query of [{ pageToken }, { filter: "scope.user_id=ana OR fact:*" }, { filter: "NOT scope.user_id=x" }]) {
      const { memories } = await client.get(`${bank}/memories`, query);
      expect(new Set(memories.map(({ scope }) => scope.user_id))).toEqual(new Set(["budi"]));
    }
    expect(await client.get(`${bank}/sessions`, { filter: "user_id=ana" })).toEqual({ sessions: [] });

    const generate = (session, scope) =>
      client.refusal("POST", `${bank}/memories:generate`, { vertexSessionSource: { session }, scope });
    expect(await generate(sessionOf(anas), budi)).toMatch(/^NOT_FOUND/);
    expect(await generate(sessionOf(budis), ana)).toMatch(/^PERMISSION_DENIED/);

    const purge = { filter: "fact:*" };
    const [whole, own] = [
      await api.post(`${bank}/memories:purge`, purge),
      await client.post(`${bank}/memories:purge`, { ...purge, force: true }),
    ];
    expect([whole.response.purgeCount, (await client.get(own.name)).response.purgeCount]).toEqual([4, 2]);
    expect(await facts()).toHaveLength(2);
    const borrowed = `${sessionOf(budis)}/operations/${idOf(anas["GET banks/{}/sessions/{}/operations/{}"][0])}`;
    for (const name of [whole.name, (await api.patch(bank, {})).name, borrowed]) {
      expect(await client.refusal("GET", name)).toMatch(/^NOT_FOUND/);
    }

    expect(await client.refusal("POST", `${bank}/memories?memoryId=a`, { fact: "x", scope: budi })).toMatch(
      /^PERMISSION_DENIED/,
    );
    await client.post(`${bank}/sessions?sessionId=${idOf(sessionOf(anas))}`, { userId: "budi" });
    expect([(await client.get(sessionOf(anas))).userId, (await api.get(sessionOf(anas))).userId]).toEqual([
      "budi",
      "ana",
    ]);
  });

  it("lets no id carry a key past its bank", async () => {
    const server = await start();
    const { api, bank, memory } = server;
    const requests = await furnish(api, bank, ana);
    await memory.banks.open("other");
    const other = (await api.get("reasoningEngines/other")).name;
    const client = await clientWith(server, { bank: "other" });
    expect((await client.get("reasoningEngines")).reasoningEngines).toMatchObject([{ name: other }]);
    for (const [route, [path, body]] of Object.entries(requests).filter(([route]) => route.split("{}").length > 2)) {
      expect(await client.refusal(route.split(" ")[0], path.replace(bank, other), body)).toMatch(/^NOT_FOUND/);
    }
    const source = { vertexSessionSource: { session: requests["GET banks/{}/sessions/{}"][0] } };
    expect(await client.refusal("POST", `${other}/memories:generate`, source)).toMatch(/session in this bank/);
    for (const path of ["reasoningEngines/1", "reasoningEngines/1/operations/deletion"]) {
      expect(await client.refusal("GET", path)).toBe(await client.refusal("GET", bank));
    }
  });
});
