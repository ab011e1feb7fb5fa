import { expect, it } from "vitest";
import { createKey, listKeys, revokeKey } from "../../src/server/keys.ts";
import { startServer } from "../../src/server/start.ts";
import { eachStore } from "../support/stores.ts";
import { testApp, testRuntime } from "./support.ts";
import { ana } from "./world.ts";

eachStore(
  "keys",
  ({ fresh }) => {
    it("are shown once, stored hashed, and listed with their limits", async () => {
      const { location, dump } = fresh();
      const { store } = (await testRuntime(location)).engine;
      const { key, ...made } = await createKey(store, { name: "phone", bank: "shop", scope: ana, readOnly: true });
      expect(made).toMatchObject({ name: "phone", bank: "shop", scope: ana, readOnly: true });
      expect(await listKeys(store)).toEqual([made]);
      expect(await dump()).toContain(made.id);
      expect(await dump()).not.toContain(key.slice(-32));
    });

    it("lock and unlock every server on the store from its next request on", async () => {
      const { location } = fresh();
      const [one, other] = [await testApp({}, location), await testApp({}, location)];
      const { store } = one.runtime.engine;
      expect((await other.call("scopes", {}, { key: "anything" })).status).toBe(200);
      const { id, key } = await createKey(store);
      expect((await other.call("scopes")).status).toBe(401);
      expect((await other.call("scopes", {}, { key })).status).toBe(200);
      const { revokedAt } = await revokeKey(store, id);
      expect((await other.call("scopes", {}, { key })).status).toBe(401);
      expect((await revokeKey(store, id)).revokedAt).toBe(revokedAt);
    });

    it("keep the server shut when the last is revoked and its bank is deleted", async () => {
      const { location } = fresh();
      const runtime = await testRuntime(location);
      const { id } = await createKey(runtime.engine.store, { bank: "default" });
      await revokeKey(runtime.engine.store, id);
      await runtime.send("banks.delete", { bank: "default", input: {} });
      expect((await (await testApp({}, location)).call("scopes")).status).toBe(401);
      await expect(startServer(runtime, { host: "0.0.0.0", port: 0 })).rejects.toThrow("ingat keys create");
    });
  },
  { client: false },
);

it("takes a key as a bearer token or in Google's header, and nowhere else", async () => {
  const { app, call, keyFor } = await testApp();
  const key = await keyFor();
  const statusWith = async (headers) => (await call("scopes", {}, { headers })).status;
  expect(await statusWith({ authorization: `bearer ${key}` })).toBe(200);
  expect(await statusWith({ "x-goog-api-key": key, authorization: "Bearer from-google" })).toBe(200);
  expect(await statusWith({ authorization: key })).toBe(401);
  expect(await statusWith({ authorization: `Bearer ${key.slice(0, -1)}` })).toBe(401);
  const inQuery = await app.request(`/api/v1/banks/default/scopes?key=${key}`, { method: "POST" });
  expect([inQuery.status, inQuery.headers.get("www-authenticate")]).toEqual([401, "Bearer"]);
});

it("keeps apart the keys of requests that arrive together", async () => {
  const { call, keyFor } = await testApp();
  const keys = [await keyFor(), await keyFor({ bank: "other" }), "wrong"];
  const answers = await Promise.all([...keys, ...keys].map((key) => call("scopes", {}, { key })));
  expect(answers.map(({ status }) => status)).toEqual([200, 403, 401, 200, 403, 401]);
});

it("needs a key beyond loopback even when the store has none", async () => {
  const { call, runtime } = await testApp({ host: "0.0.0.0" });
  expect((await call("scopes")).status).toBe(401);
  await expect(startServer(runtime, { host: "::", port: 0 })).rejects.toMatchObject({ code: "invalid_input" });
});

it("says whether a key is needed, and what the present one may do", async () => {
  const { app, keyFor } = await testApp();
  const access = async (headers = {}) => (await app.request("/api/v1/access", { headers })).json();
  expect(await access()).toEqual({ keyRequired: false, grant: { readOnly: false } });
  const key = await keyFor({ scope: ana, readOnly: true });
  expect(await access()).toEqual({ keyRequired: true, grant: null });
  expect(await access({ "x-goog-api-key": key })).toEqual({ keyRequired: true, grant: { scope: ana, readOnly: true } });
});

it("makes no key from a limit that is empty or misspelt", async () => {
  const { store } = (await testRuntime()).engine;
  for (const limits of [{ scope: {} }, { bank: "" }, { readonly: true }]) {
    await expect(createKey(store, limits)).rejects.toMatchObject({ code: "invalid_input" });
  }
  await expect(revokeKey(store, "nothing")).rejects.toMatchObject({ code: "not_found" });
  expect(await listKeys(store)).toEqual([]);
});

it("does not let a proxy open a store with no key to other machines", async () => {
  const { call, keyFor } = await testApp();
  const status = async (headers, key) => (await call("scopes", {}, { headers, key })).status;
  const outside = [
    { "x-forwarded-for": "127.0.0.1, 203.0.113.7" },
    { "x-real-ip": "2001:db8::1" },
    { forwarded: 'for="[2001:db8::1]:4711";proto=https' },
  ];
  for (const headers of outside) expect(await status(headers)).toBe(401);
  for (const headers of [{ "x-forwarded-for": "::1, ::ffff:127.0.0.1" }, { forwarded: 'for="127.0.0.1:4711"' }])
    expect(await status(headers)).toBe(200);
  expect(await status(outside[0], await keyFor())).toBe(200);
});
