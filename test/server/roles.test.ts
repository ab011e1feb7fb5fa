import pg from "pg";
import { describe, expect, it, onTestFinished } from "vitest";
import { openStore } from "../../src/store/open.ts";
import { scriptedModel } from "../../src/testing/index.ts";
import { needsPostgres } from "../support/needs.ts";
import { freshStore } from "../support/stores.ts";
import { testApp } from "./support.ts";
import { ana } from "./world.ts";

describe.skipIf(!needsPostgres())("a role that may not change the schema", () => {
  it("is told to migrate, and then serves, learns and erases", async () => {
    const { location } = freshStore("postgres");
    const role = location.postgresSchema;
    const owner = new pg.Client(location.store);
    await owner.connect();
    await owner.query(`create role ${role} login password '${role}'`);
    onTestFinished(() => owner.query(`drop owned by ${role}; drop role ${role}`).finally(() => owner.end()));
    const store = Object.assign(new URL(location.store), { username: role, password: role }).href;
    const limited = { ...location, store, migrate: false };

    await expect(openStore(limited)).rejects.toThrow("ingat migrate");
    await (await openStore(location)).close();
    await owner.query(`
      grant usage on schema ${role} to ${role};
      grant select, insert, update, delete on all tables in schema ${role} to ${role}`);

    const errors = [];
    const model = scriptedModel([{ when: "Lyon", facts: ["I live in Lyon"] }]);
    const { call, keyFor } = await testApp({}, { ...limited, model, onError: (error) => errors.push(error) });
    const key = await keyFor();
    const run = async (name, input) => (await call(name, { scope: ana, ...input }, { key })).body;
    await run("remember", { events: [{ text: "I live in Lyon" }] });
    const hits = await run("search", { query: "Lyon", kinds: ["fact"], minSimilarity: 0.01 });
    expect(hits).toMatchObject([{ text: "I live in Lyon" }]);
    await run("forget", { all: true });
    expect(await run("search", { query: "Lyon" })).toEqual([]);
    expect(errors).toEqual([]);
  });
});
