import { expect, it } from "vitest";
import { eachStore } from "../support/stores.ts";

const texts = (page) => page.items.map((event) => event.text);

eachStore("events", ({ open }) => {
  const openAna = async () => (await open()).scope({ user_id: "ana" });

  it("keeps all four types verbatim", async () => {
    const ana = await openAna();
    const call = {
      id: "c",
      type: "tool_call",
      role: "assistant",
      speaker: "planner",
      session: "s",
      payload: { z: [1, null], a: "é" },
      metadata: { run: 7 },
    };
    await ana.record([
      { ...call, time: "2026-05-04T01:30:00+07:00" },
      { type: "decision", text: " Ship it\n" },
      { type: "error", text: "Timeout" },
      "Hi",
    ]);
    const stored = await ana.events.get("c");
    expect(stored).toMatchObject({ ...call, text: "", position: 0, time: "2026-05-04T01:30:00.000+07:00" });
    expect(Object.keys(stored.payload)).toEqual(["z", "a"]);
    expect(texts(await ana.events.list({ types: ["decision", "error"] }))).toEqual(["Timeout", " Ship it\n"]);
  });

  it("changes nothing when an id is recorded again, and refuses other content whole", async () => {
    const ana = await openAna();
    const event = { id: "1", text: "I keep bees", metadata: { a: 1, b: 2 } };
    await ana.record(event);
    expect(await ana.record([{ ...event, metadata: { b: 2, a: 1 } }])).toEqual([{ id: "1", status: "duplicate" }]);
    await expect(
      ana.record([
        { id: "2", text: "new" },
        { ...event, text: "I keep hens" },
      ]),
    ).rejects.toMatchObject({ code: "conflict" });
    await expect(
      ana.record([
        { id: "3", text: "a" },
        { id: "3", text: "b" },
      ]),
    ).rejects.toMatchObject({ code: "conflict" });
    expect(await ana.record({ id: "1", text: "other" }, { onConflict: "skip" })).toEqual([
      { id: "1", status: "duplicate" },
    ]);
    expect(texts(await ana.events.list())).toEqual(["I keep bees"]);
  });

  it("returns turns that share a timestamp in the order written", async () => {
    const ana = await openAna();
    for (let n = 1; n <= 6; n++) {
      const turn = { time: "2026-01-01T10:00:00Z", session: "s" };
      await ana.record([
        { ...turn, text: `question ${n}` },
        { ...turn, role: "assistant", text: `answer ${n}` },
      ]);
    }
    expect(texts(await ana.events.list({ limit: 4 })).reverse()).toEqual([
      "question 5",
      "answer 5",
      "question 6",
      "answer 6",
    ]);
  });

  it("pages through a filter, and gives a cursor only when more exist", async () => {
    const ana = await openAna();
    await ana.record(Array.from({ length: 1200 }, (_, n) => ({ text: `n${n}`, metadata: { round: n % 300 === 0 } })));
    const first = await ana.events.list({ metadata: { round: true }, limit: 2 });
    const second = await ana.events.list({ metadata: { round: true }, limit: 2, cursor: first.next });
    expect([...texts(first), ...texts(second)]).toEqual(["n900", "n600", "n300", "n0"]);
    expect(second.next).toBeUndefined();
    await expect(ana.events.list({ cursor: "nonsense" })).rejects.toMatchObject({ code: "invalid_input" });
  });

  it("stores a NUL or a lone surrogate as U+FFFD in text, exactly in JSON, and refuses it in a name", async () => {
    const ana = await openAna();
    await ana.record({
      id: "1",
      text: "a\u0000b \ud83d kiwi",
      payload: ["\u0000\ud83d"],
      metadata: { "k\u0000": "\ud83d" },
    });
    expect(await ana.events.get("1")).toMatchObject({
      text: "a\uFFFDb \uFFFD kiwi",
      payload: ["\u0000\ud83d"],
      metadata: { "k\u0000": "\ud83d" },
    });
    expect(await ana.search("kiwi \u0000")).toHaveLength(1);
    await expect(ana.record({ id: "a\u0000", text: "x" })).rejects.toMatchObject({ code: "invalid_input" });
  });

  it.each([
    [{ content: "hi" }, "content"],
    [{ text: "hi", role: "human" }, "role"],
    [{ text: "hi", time: "04/05/2026" }, "ISO 8601"],
    [{}, "`text` or a `payload`"],
  ])("names what is wrong with %j", async (event, cause) => {
    await expect((await openAna()).record([event])).rejects.toMatchObject({
      code: "invalid_input",
      message: expect.stringContaining(cause),
    });
  });
});

eachStore("scopes", ({ open }) => {
  it("match exactly or not at all", async () => {
    const memory = await open();
    const users = ["ayu_w", "ayu-w", "ayu", "%", "AYU"];
    for (const user_id of users) await memory.scope({ user_id }).record(`note for ${user_id}`);
    await memory.scope({ user_id: "ayu", repo: "x" }).record("note for a repo");
    for (const user_id of users) {
      expect((await memory.scope({ user_id }).search("note")).map((hit) => hit.text)).toEqual([`note for ${user_id}`]);
    }
    expect(await memory.scope({ repo: "x", user_id: "ayu" }).search("note")).toHaveLength(1);
    expect(await memory.scopes({ containing: { user_id: "ayu" } })).toEqual([
      { repo: "x", user_id: "ayu" },
      { user_id: "ayu" },
    ]);
  });

  it("are listed a page at a time", async () => {
    const memory = await open();
    for (const user_id of ["c", "a", "b"]) await memory.scope({ user_id }).record("hi");
    expect(await memory.scopes({ after: { user_id: "a" }, limit: 1 })).toEqual([{ user_id: "b" }]);
  });

  it.each([{}, { user_id: undefined }, { user_id: "" }, { user_id: 7 }, null, JSON.parse('{"a":"b","__proto__":"x"}')])(
    "refuse %j",
    async (scope) => {
      const memory = await open();
      expect(() => memory.scope(scope)).toThrow(expect.objectContaining({ code: "invalid_input" }));
      await expect(memory.forget({ containing: scope })).rejects.toMatchObject({ code: "invalid_input" });
    },
  );

  it("are not changed by metadata", async () => {
    const memory = await open();
    const [tomas, ines] = ["tomas", "ines"].map((user_id) => memory.scope({ user_id }));
    const { id } = await tomas.memories.create("I row on Sundays");
    expect((await tomas.memories.update(id, { metadata: { user_id: "ines" } })).scope).toEqual({ user_id: "tomas" });
    expect(await ines.search("row")).toEqual([]);
    await expect(ines.memories.get(id)).rejects.toMatchObject({ code: "not_found" });
    await expect(ines.memories.delete(id)).rejects.toMatchObject({ code: "not_found" });
  });
});
