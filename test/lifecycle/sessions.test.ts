import { expect, it } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = { user_id: "ana" };
const texts = ({ items }) => items.map((event) => event.text);

eachStore("sessions", ({ open }) => {
  it("creates, lists and reads them, within their scope", async () => {
    const memory = await open();
    const ana = memory.scope(user);
    const made = await ana.sessions.create({ state: { step: 1 }, metadata: { channel: "web" } });
    await ana.session("second").append("Hello");
    expect(await ana.session(made.id).get()).toEqual(made);
    const first = await ana.sessions.list({ limit: 1 });
    const rest = await ana.sessions.list({ cursor: first.next });
    expect([...first.items, ...rest.items].map(({ id }) => id)).toEqual(["second", made.id]);
    await expect(ana.sessions.create({ id: "second" })).rejects.toMatchObject({ code: "conflict" });

    const other = memory.scope({ user_id: "budi" }).session("second");
    await expect(other.get()).rejects.toMatchObject({ code: "not_found" });
    expect(await other.transcript()).toEqual({ items: [] });
    expect(await other.state()).toEqual({});
    expect(await other.pop()).toBeNull();
  });

  it("keeps turns with one timestamp in the order written", async () => {
    const chat = (await open()).scope(user).session("s");
    const time = "2026-01-01T10:00:00Z";
    for (let n = 1; n <= 6; n++) {
      await chat.append([
        { text: `Q${n}`, time },
        { text: `A${n}`, role: "assistant", time },
      ]);
    }
    expect(texts(await chat.transcript({ last: 4 }))).toEqual(["Q5", "A5", "Q6", "A6"]);
    expect(texts(await chat.transcript({ from: 2, limit: 2 }))).toEqual(["Q2", "A2"]);
    const page = await chat.transcript({ limit: 9 });
    expect(texts(await chat.transcript({ cursor: page.next }))).toEqual(["A5", "Q6", "A6"]);
  });

  it("gives concurrent turns a position each", async () => {
    const chat = (await open()).scope(user).session("s");
    await Promise.all(Array.from({ length: 8 }, (_, n) => chat.append(`Turn ${n}`, { state: { [n]: true } })));
    expect((await chat.transcript()).items.map((turn) => turn.position)).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
    expect(Object.keys(await chat.state())).toHaveLength(8);
  });

  it("returns a payload exactly", async () => {
    const chat = (await open()).scope(user).session("s");
    const payload = { z: [1, null, { b: "nul \u0000, half \ud83d" }], a: "", type: "reasoning" };
    await chat.append({ role: "assistant", payload });
    expect(JSON.stringify((await chat.transcript()).items[0].payload)).toBe(JSON.stringify(payload));
  });

  it("changes turns and state together or not at all", async () => {
    const chat = (await open()).scope(user).session("s");
    await chat.append({ id: "1", text: "One" }, { state: { step: 1, cart: ["tea"] } });
    await expect(chat.append({ id: "1", text: "Other" }, { state: { step: 9 } })).rejects.toMatchObject({
      code: "conflict",
    });
    expect(await chat.state()).toEqual({ step: 1, cart: ["tea"] });
    expect(await chat.setState({ step: 2, cart: null })).toEqual({ step: 2 });
    await chat.append({ id: "1", text: "One" }, { state: { step: 1 } });
    expect(await chat.state()).toEqual({ step: 2 });
    await expect(chat.append({ text: "Stray", session: "t" })).rejects.toMatchObject({ code: "invalid_input" });
  });

  it("pops a turn with what was learned from it, and takes its id again", async () => {
    const memory = await open({ model: scriptedModel([{ when: "kayak", facts: ["I own a kayak"] }]) });
    const ana = memory.scope(user);
    const chat = ana.session("s");
    await chat.append(["Hello", { id: "k", text: "I own a kayak" }]);
    await memory.settle();
    expect((await ana.memories.list()).items).toHaveLength(1);
    expect(await chat.pop()).toMatchObject({ id: "k", text: "I own a kayak" });
    expect((await ana.memories.list()).items).toEqual([]);
    await chat.append({ id: "k", text: "I own a canoe" });
    expect(texts(await chat.transcript())).toEqual(["Hello", "I own a canoe"]);
  });

  it("clears for compaction without losing or relearning anything", async () => {
    const model = scriptedModel([{ when: "kayak", facts: ["I own a kayak"] }]);
    const memory = await open({ model });
    const ana = memory.scope(user);
    const chat = ana.session("s");
    const kayak = { id: "k", text: "I own a kayak" };
    await chat.append([kayak, { id: "w", text: "Windy today" }], { state: { step: 1 } });
    await memory.settle();
    await chat.clear();
    expect(await chat.transcript()).toEqual({ items: [] });
    expect(await chat.state()).toEqual({});
    expect((await ana.search("windy"))[0].id).toBe("w");

    const calls = model.calls.length;
    await chat.append([{ role: "assistant", payload: { type: "compaction" } }, kayak, kayak]);
    await memory.settle();
    expect(texts(await chat.transcript())).toEqual(["", "I own a kayak"]);
    expect(model.calls).toHaveLength(calls);
    expect((await ana.memories.list()).items).toHaveLength(1);
  });

  it("hides an expired session and its turns before any sweep, and frees its id", async () => {
    const clock = manualClock();
    const ana = (await open({ clock })).scope(user);
    const chat = ana.session("s");
    await chat.append("Before the expiry was set", { state: { pin: 1 } });
    await chat.update({ ttl: "1h" });
    await chat.append("After the expiry was set");
    await chat.update({ ttl: "2h" });
    clock.advance("90m");
    expect((await chat.transcript()).items).toHaveLength(2);

    clock.advance("30m");
    await expect(chat.get()).rejects.toMatchObject({ code: "not_found" });
    expect(await ana.sessions.list()).toEqual({ items: [] });
    expect(await ana.search("expiry")).toEqual([]);
    await chat.append("A new start");
    expect(texts(await chat.transcript())).toEqual(["A new start"]);
    expect(await chat.state()).toEqual({});
  });
});
