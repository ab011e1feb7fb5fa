import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { ana, eachServer, idOf, said, turn } from "./support.ts";

/** Every row and, on SQLite, every byte. */
async function contentsOf({ location, dump }) {
  const files = location.postgresSchema ? [] : [location.store, `${location.store}-wal`];
  return (await dump()) + files.map((file) => readFileSync(file, "latin1")).join();
}

eachServer("deleting through Memory Bank", (start) => {
  it("leaves nothing of a memory after 48 hours, and keeps what else its event taught", async () => {
    const { api, bank, clock, store, memory, create, generate, facts } = await start();
    const learned = await generate("I own a kayak. I like tea.");
    const { name } = learned.find(({ memory }) => memory.fact === "I own a kayak").memory;
    await create("My locker code is Zorvak");
    await api.delete(name);
    await api.post(`${bank}/memories:purge`, { filter: 'fact:"Zorvak"', force: true });

    clock.advance("47h");
    await memory.maintain();
    expect((await api.get(`${name}/revisions`)).memoryRevisions).toHaveLength(2);
    clock.advance("1h");
    await memory.maintain({ dryRun: true });
    expect(await store.dump()).toMatch(/kayak/);
    await memory.maintain();
    expect(await api.refusal("GET", `${name}/revisions`)).toMatch(/^NOT_FOUND/);
    expect(await contentsOf(store)).not.toMatch(/kayak|Zorvak/);
    expect(await facts()).toEqual(["I like tea"]);
  });

  it("keeps a memory that was rolled back in time, by either API", async () => {
    const { api, clock, memory, create, facts } = await start();
    const restore = [
      (name, id) => api.post(`${name}:rollback`, { targetRevisionId: id }),
      (name, id) => memory.scope(ana).memories.rollback(idOf(name), id),
    ];
    for (const [index, rollBack] of restore.entries()) {
      const { name } = await create(`Fact ${index}`);
      const [revision] = (await api.get(`${name}/revisions`)).memoryRevisions;
      await api.delete(name);
      await rollBack(name, idOf(revision.name));
    }
    clock.advance("3d");
    await memory.maintain();
    expect((await facts()).sort()).toEqual(["Fact 0", "Fact 1"]);
  });

  it("keeps a session's turns, and does not learn the deleted memory from them again", async () => {
    const { api, bank, clock, memory, facts } = await start();
    const session = (await api.post(`${bank}/sessions`, { userId: "ana" })).response.name;
    await api.post(`${session}:appendEvent`, turn("I own a kayak"));
    const generate = () => api.post(`${bank}/memories:generate`, { vertexSessionSource: { session } });
    await api.delete((await generate()).response.generatedMemories[0].memory.name);
    clock.advance("3d");
    await memory.maintain();
    await generate();
    expect(await facts()).toEqual([]);
    expect((await api.get(`${session}/events`)).sessionEvents).toMatchObject([said("I own a kayak")]);
  });

  it("erases a session's bytes at once", async () => {
    const { api, bank, store } = await start();
    const session = (await api.post(`${bank}/sessions`, { userId: "ana", sessionState: { code: "Zorvak" } })).response;
    await api.post(`${session.name}:appendEvent`, turn("My locker code is Zorvak"));
    await api.delete(session.name);
    expect(await contentsOf(store)).not.toMatch(/Zorvak/);
  });
});

eachServer("a Memory Bank memory over time", (start) => {
  it("is retrieved after it has been archived", async () => {
    const { clock, memory, create, facts } = await start();
    await create("I like tea");
    clock.advance("200d");
    expect((await memory.maintain()).archived.memories).toBe(1);
    expect(await facts({ similaritySearchParams: { searchQuery: "tea" } })).toEqual(["I like tea"]);
    expect(await facts()).toEqual(["I like tea"]);
  });

  it("keeps its expiry when only its fact is updated", async () => {
    const { api, create } = await start();
    const { name, expireTime } = await create("I like tea", { ttl: "3600s" });
    const updated = await api.patch(`${name}?updateMask=fact`, { fact: "I like coffee" });
    expect(updated.response).toMatchObject({ fact: "I like coffee", expireTime });
  });
});
