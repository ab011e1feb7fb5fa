import { expect, it } from "vitest";
import { ana, budi, eachServer, idOf, turn } from "./support.ts";

eachServer("Memory Bank's sessions", (start) => {
  it("creates, reads and updates a session", async () => {
    const { api, bank, memory } = await start();
    const fields = { userId: "ana", displayName: "Chat", labels: { app_area: "a" }, sessionState: { cart_size: 1 } };
    const operation = await api.post(`${bank}/sessions?sessionId=9_Chat`, { ...fields, ttl: "86400s" });
    const name = `${bank}/sessions/9_Chat`;
    const { "@type": type, ...session } = operation.response;
    expect(session).toMatchObject({
      ...fields,
      name,
      updateTime: expect.any(String),
      expireTime: "2026-01-02T00:00:00.000Z",
    });
    expect([type.split(".").at(-1), await api.get(name), await api.get(operation.name)]).toEqual([
      "Session",
      session,
      operation,
    ]);
    const patched = await api.patch(`${name}?updateMask=labels,session_state`, {
      labels: { b: "2" },
      session_state: { next_step: null },
      displayName: "No",
    });
    expect(patched).toEqual({ ...session, labels: { b: "2" }, sessionState: { next_step: null } });
    expect(await memory.scope(ana).sessions.list()).toMatchObject({ items: [{ id: "9_Chat", metadata: { b: "2" } }] });

    expect(await api.refusal("PATCH", name, { userId: "budi" })).toMatch(/cannot be changed/);
    expect(await api.refusal("POST", `${bank}/sessions?sessionId=9_Chat`, { userId: "budi" })).toMatch(
      /^ALREADY_EXISTS/,
    );
    for (const [query, body] of [
      ["", {}],
      ["", { userId: "a", ttl: "60s" }],
      ["?sessionId=a.b", { userId: "a" }],
    ]) {
      expect(await api.refusal("POST", `${bank}/sessions${query}`, body)).toMatch(/^INVALID_ARGUMENT/);
    }
  });

  it("gives an id to one of several callers at once, and to another when it has expired", async () => {
    const { api, bank, clock } = await start();
    const create = (userId) => api.send("POST", `${bank}/sessions?sessionId=s`, { userId, ttl: "86400s" });
    const answers = await Promise.all(["a", "b", "c", "a"].map(create));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409]);
    clock.advance("1d");
    expect(await api.refusal("GET", `${bank}/sessions/s/events`)).toMatch(/^NOT_FOUND/);
    expect((await create("d")).status).toBe(200);
    expect((await api.get(`${bank}/sessions/s`)).userId).toBe("d");
  });

  it("lists by user and label, newest first", async () => {
    const { api, bank } = await start();
    for (const [id, userId] of [
      ["a", "ana"],
      ["b", "budi"],
      ["c", "ana"],
    ]) {
      await api.post(`${bank}/sessions?sessionId=${id}`, { userId, labels: { id } });
    }
    const ids = async (query) =>
      (await api.get(`${bank}/sessions`, query)).sessions.map(({ name }) => idOf(name)).join("");
    expect(await ids({ filter: 'user_id="ana"' })).toBe("ca");
    expect(await ids({ filter: 'labels.id="b"' })).toBe("b");
    const { nextPageToken: pageToken } = await api.get(`${bank}/sessions`, { pageSize: 1, orderBy: "create_time" });
    expect(await ids({ pageToken, orderBy: "create_time" })).toBe("bc");
  });

  it("returns an event as it was sent, in camelCase but for the caller's data, and merges its state", async () => {
    const { api, bank } = await start();
    const { name } = (await api.post(`${bank}/sessions`, { userId: "ana", sessionState: { kept: 1, old_key: 1 } }))
      .response;
    const data = { old_key: null, "user:first_name": { inner_key: 1 } };
    const appended = await api.post(`${name}:appendEvent`, {
      author: "shop_agent",
      invocation_id: "i",
      timestamp: "2026-01-01T07:00:00.123456+07:00",
      content: { role: "user", parts: [{ function_response: { name: "f", response: data } }] },
      actions: { state_delta: data, transfer_agent: "b" },
      eventMetadata: { turn_complete: true, custom_metadata: data },
      raw_event: data,
    });
    expect(appended).toEqual({});
    expect((await api.get(`${name}/events`)).sessionEvents).toEqual([
      {
        name: expect.stringMatching(`^${name}/events/\\d+$`),
        author: "shop_agent",
        invocationId: "i",
        timestamp: "2026-01-01T00:00:00.123456Z",
        content: { role: "user", parts: [{ functionResponse: { name: "f", response: data } }] },
        actions: { stateDelta: data, transferAgent: "b" },
        eventMetadata: { turnComplete: true, customMetadata: data },
        rawEvent: data,
      },
    ]);
    expect((await api.get(name)).sessionState).toEqual({ kept: 1, ...data });
    expect(await api.refusal("POST", `${name}:appendEvent`, { author: "a", invocationId: "i" })).toMatch(/timestamp/);
    expect(await api.refusal("POST", `${bank}/sessions/none:appendEvent`, turn("x"))).toMatch(/^NOT_FOUND/);
  });

  it("returns all events unless a size is given, in order of time", async () => {
    const { api, bank, memory } = await start();
    const turns = Array.from({ length: 250 }, (_, n) => ({ text: `${n}`, session: "s", time: new Date(n * 1000) }));
    await memory.scope(ana).record(turns.toReversed(), { learn: false });
    const list = (query) => api.get(`${bank}/sessions/s/events`, query);
    const texts = ({ sessionEvents }) => sessionEvents.map(({ content }) => content.parts[0].text);
    const all = await list();
    expect([texts(all), all.nextPageToken]).toEqual([turns.map(({ text }) => text), undefined]);
    const query = { filter: 'timestamp>="1970-01-01T00:04:06+00:00"', orderBy: "timestamp desc", pageSize: 2 };
    const last = await list({ ...query, pageToken: (await list(query)).nextPageToken });
    expect([texts(last), last.nextPageToken]).toEqual([["247", "246"], undefined]);
  });

  it("shares sessions with the library, with an alias where an id is ambiguous", async () => {
    const { api, bank, memory } = await start();
    for (const scope of [ana, budi, { team: "a" }]) await memory.scope(scope).record([{ text: "Hello", session: "s" }]);
    await memory.scope(ana).record([{ text: "Hello", session: "a/b" }]);
    const { sessions } = await api.get(`${bank}/sessions`);
    expect(sessions.map(({ userId }) => userId)).toEqual(["ana", "budi", "ana"]);
    for (const session of sessions) expect(await api.get(session.name)).toEqual(session);
    expect(await api.refusal("DELETE", `${bank}/sessions/s`)).toMatch(/Several scopes/);
    await api.post(`${sessions[1].name}:appendEvent`, turn("I like tea"));
    expect(await memory.scope(budi).search("tea", { limit: 1 })).toMatchObject([{ text: "I like tea" }]);
  });

  it("deletes a session's turns, copies and state for good, and keeps what was learned", async () => {
    const { api, bank, store, facts } = await start();
    const create = () => api.post(`${bank}/sessions?sessionId=s`, { userId: "ana" });
    const session = (await create()).response.name;
    await api.post(`${session}:appendEvent`, {
      ...turn("I like tea, says ZORVAK"),
      actions: { stateDelta: { code: "7Q2K" } },
    });
    const scope = { team: "a" };
    for (const target of [ana, scope])
      await api.post(`${bank}/memories:generate`, { vertexSessionSource: { session }, scope: target });
    const deletion = await api.delete(session);
    expect(await api.get(deletion.name)).toEqual(deletion);
    for (const path of [session, `${session}/events`]) expect(await api.refusal("GET", path)).toMatch(/^NOT_FOUND/);
    expect(await store.dump()).not.toMatch(/ZORVAK|7Q2K/i);
    expect([await facts(), await facts({ scope })]).toEqual([["I like tea"], ["I like tea"]]);
    await create();
    expect(await api.get(`${session}/events`)).toEqual({ sessionEvents: [] });
  });
});
