import { expect, it } from "vitest";
import { manualClock } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const keys = (items) => items.map(({ key }) => key);

eachStore("The key-value store", ({ open, fresh }) => {
  const values = async (options) => (await open(options)).scope({ user_id: "ana" }).values;

  it("reads back exactly what was put, and only in its scope", async () => {
    const memory = await open();
    const store = memory.scope({ user_id: "ana" }).values;
    const value = JSON.parse('{"z":1,"a":[null,"\\u0000\\ud800"],"__proto__":{"x":1e21}}');
    await store.put("k", value, { namespace: ["a"] });
    expect(JSON.stringify((await store.get("k", { namespace: ["a"] })).value)).toBe(JSON.stringify(value));
    expect(await store.get("k")).toBeNull();
    expect(await memory.scope({ user_id: "bo" }).values.get("k", { namespace: ["a"] })).toBeNull();
    expect(await store.delete("k", { namespace: ["a"] })).toEqual({ deleted: true });
    expect(await store.delete("k", { namespace: ["a"] })).toEqual({ deleted: false });
  });

  it("matches namespaces by whole labels", async () => {
    const store = await values();
    const namespaces = [["user"], ["user", "a"], ["user1"], ['user","a'], ["user,"], ["use"], ["user%"]];
    for (const [i, namespace] of namespaces.entries()) await store.put(`${i}`, i, { namespace });
    expect(keys(await store.search({ prefix: ["user"] })).sort()).toEqual(["0", "1"]);
    expect(await store.namespaces({ prefix: ["user", "a"] })).toEqual([["user", "a"]]);
    expect(await store.namespaces()).toHaveLength(namespaces.length);
  });

  it("ranks by the query inside the filter, then lists what has no text", async () => {
    const store = await values();
    await store.put("hidden", { kind: "note", note: "kayak" }, { text: false });
    await store.put("tea", { kind: "note", note: "green tea" });
    await store.put("kayak", { kind: "note", note: "red kayak" });
    await store.put("other", { kind: "todo", note: "kayak" });
    const found = await store.search({ query: "kayak", filter: { kind: "note" } });
    expect(keys(found)).toEqual(["kayak", "tea", "hidden"]);
    expect(found[0].score).toBeGreaterThan(found[1].score);
    expect(found[2]).not.toHaveProperty("score");
    await store.put("tea", { kind: "note", note: "kayak" });
    expect(keys(await store.search({ query: "note kayak", filter: { kind: "note" }, limit: 1 }))).toEqual(["tea"]);
  });

  it("ranks by keyword with no embedder", async () => {
    const store = await values({ embedder: false });
    await store.put("tea", "green tea");
    await store.put("kayak", "two kayaks");
    expect(keys(await store.search({ query: "kayak", limit: 1 }))).toEqual(["kayak"]);
  });

  it("hides an expired item, and makes a new one in its place", async () => {
    const clock = manualClock();
    const store = await values({ clock });
    const first = await store.put("k", "soon gone", { ttl: "1h" });
    await clock.advance("2h");
    expect(await store.get("k")).toBeNull();
    expect(await store.search({ query: "gone" })).toEqual([]);
    expect(await store.namespaces()).toEqual([]);
    expect((await store.put("k", "again")).createdAt).not.toBe(first.createdAt);
  });

  it("redacts, stays out of recall, and leaves nothing once deleted or erased", async () => {
    const place = fresh();
    const memory = await place.open({ redact: (text) => text.replaceAll("hunter2", "[secret]") });
    const ana = memory.scope({ user_id: "ana" });
    await ana.values.put("a", { note: "zebra hunter2" }, { text: "zebra hunter2" });
    await ana.values.put("b", { note: "walrus" });
    expect(await ana.search("zebra")).toEqual([]);
    expect(await place.dump()).not.toContain("hunter2");
    await ana.values.delete("b");
    expect(await place.dump()).not.toContain("walrus");
    await memory.forget({ containing: { user_id: "ana" } });
    expect(await place.dump()).not.toContain("zebra");
  });

  it("names what is wrong with its input", async () => {
    const store = await values();
    await expect(store.put("k", undefined)).rejects.toThrow(/value/);
    await expect(store.put("k", 1, { namespace: [""] })).rejects.toThrow(/namespace\[0\]: must not be empty/);
  });
});
