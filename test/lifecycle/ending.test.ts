import { expect, it, vi } from "vitest";
import { manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore, gate } from "../support/stores.ts";

const user = { user_id: "ana" };
const turns = [
  { id: "kayak", text: "I own a kayak" },
  { id: "lake", text: "We will paddle on the lake on Sunday" },
];
const archived = async (chat) => (await chat.transcript()).items.map((turn) => turn.archived);

eachStore("ending a session", ({ open, fresh }) => {
  it("stores a quoted summary, and then archives the turns", async () => {
    const memory = await open({ model: scriptedModel([{ when: "kayak", facts: ["I own a kayak"] }]) });
    const ana = memory.scope(user);
    const chat = ana.session("s");
    await chat.append(turns);
    expect((await chat.end({ wait: true })).endedAt).toBeDefined();

    const summary = await chat.summary();
    expect(summary.value).toEqual(turns.map(({ text }) => text));
    expect((await ana.history({ memory: summary.id }))[0].quotes.map(({ event }) => event)).toEqual(["kayak", "lake"]);
    expect(await archived(chat)).toEqual([true, true]);
    expect((await ana.search("paddle")).map(({ kind }) => kind)).not.toContain("event");
    expect(await ana.search("paddle", { kinds: ["event"], archived: true, limit: 1 })).toMatchObject([{ id: "lake" }]);
    expect((await ana.memories.list({ kinds: ["fact"] })).items).toHaveLength(1);
    expect((await ana.sessions.list({ ended: false })).items).toEqual([]);

    await chat.end({ wait: true });
    expect(await ana.history({ memory: summary.id })).toHaveLength(1);
    expect(await ana.restore({ session: "s" })).toEqual({ events: 2, memories: 0 });
    expect(await archived(chat)).toEqual([false, false]);
  });

  it("keeps the turns when told to, when nothing is worth a point, and when the model may not see them", async () => {
    const model = scriptedModel([{ when: "Morning", summary: [] }]);
    const memory = await open({ model });
    const [small, mixed, kept] = ["small", "mixed", "kept"].map((id) => memory.scope(user).session(id));
    await small.append("Morning!");
    await mixed.append("I like tea");
    await mixed.append("My diary is private", { learn: false });
    for (const chat of [small, mixed]) await chat.end({ wait: true });
    await memory.configure({ retention: { keepTurns: true } });
    await kept.append(turns);
    await kept.end({ wait: true });

    expect(await small.summary()).toBeNull();
    expect(await archived(small)).toEqual([false]);
    expect(await archived(mixed)).toEqual([true, false]);
    expect(JSON.stringify(model.calls)).not.toContain("diary");
    expect(await kept.summary()).not.toBeNull();
    expect(await archived(kept)).toEqual([false, false]);
  });

  it("waits for a process that has a model", async () => {
    const store = fresh();
    const chat = (await store.open()).scope(user).session("s");
    await chat.append(turns);
    await chat.end();
    await expect(chat.end({ wait: true })).rejects.toMatchObject({ code: "no_model" });
    expect(await archived(chat)).toEqual([false, false]);
    await (await store.open({ model: scriptedModel() })).settle();
    expect(await archived(chat)).toEqual([true, true]);
  });

  it.each(["summarize", "extract"])("archives nothing while %s fails, and does once it works", async (failing) => {
    let down = true;
    const model = scriptedModel(({ task }) => (down && task === failing ? [{ when: /./, error: "503" }] : []));
    const memory = await open({ model });
    const chat = memory.scope(user).session("s");
    await chat.append(turns);
    await chat.end();
    await memory.settle();
    expect(await archived(chat)).toEqual([false, false]);
    down = false;
    await memory.retry();
    await memory.settle();
    expect(await archived(chat)).toEqual([true, true]);
  });

  it("reopens when a turn arrives during the summary, and is summarized whole the next time", async () => {
    const [asked, answer] = [gate(), gate()];
    let rules = [{ when: "lake", summary: [turns[1].text] }];
    const model = scriptedModel(async ({ task }) => {
      if (task === "summarize") asked.open();
      if (task === "summarize") await answer.opened;
      return rules;
    });
    const memory = await open({ model });
    const chat = memory.scope(user).session("s");
    await chat.append(turns);
    await chat.end();
    const settled = memory.settle();
    await asked.opened;
    await chat.append("One more thing");
    answer.open();
    await settled;
    expect((await chat.get()).endedAt).toBeUndefined();
    expect(await archived(chat)).toEqual([false, false, false]);

    rules = [{ when: "kayak", summary: [turns[0].text] }];
    await chat.end({ wait: true });
    expect((await chat.summary()).value).toEqual([turns[0].text]);
    expect(await archived(chat)).toEqual([true, true, true]);
  });

  it("happens by itself after the idle time", async () => {
    const clock = manualClock();
    const memory = await open({ clock, model: scriptedModel(), worker: true });
    await memory.configure({ retention: { endSessionsAfter: "30m" } });
    const [idle, busy] = ["idle", "busy"].map((id) => memory.scope(user).session(id));
    await idle.append(turns);
    clock.advance("20m");
    await busy.append("Still here");
    clock.advance("10m");
    await vi.waitFor(
      async () => {
        clock.advance("2s");
        expect(await archived(idle)).toEqual([true, true]);
      },
      { timeout: 10_000 },
    );
    expect((await busy.get()).endedAt).toBeUndefined();
  });
});
