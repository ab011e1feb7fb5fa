import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { endpoint } from "./endpoints.ts";
import { userSchema, workspace } from "./support.ts";

const textsOf = (hits) => hits.map(({ text }) => text);

describe("record", () => {
  test("takes words, standard input, JSON and JSON Lines", async () => {
    const { json } = workspace();
    await json(["record", "kayak", "one", "--id", "a", "--speaker", "Ana", "--time", "2026-01-02T10:00+07:00"]);
    await json(["record"], { stdin: "kayak two\n" });
    await json(["record", "--input", "json"], { stdin: '[\n{"text":"kayak three"},\n"kayak four"\n]' });
    const lines = '\ufeff{"text":"kayak five"}\r\n\r\n{"text":"kayak six","role":"assistant"}\r\n';
    await json(["record", "--input", "json", "--session", "s"], { stdin: lines });
    const hits = await json(["search", "kayak"]);
    expect(textsOf(hits).sort()).toEqual(["five", "four", "one", "six", "three", "two"].map((n) => `kayak ${n}`));
    expect(hits.find(({ id }) => id === "a")).toMatchObject({ speaker: "Ana", time: "2026-01-02T10:00:00.000+07:00" });
    expect(hits.find(({ text }) => text === "kayak six")).toMatchObject({ role: "assistant", session: "s" });
  });

  test("keeps a program's coloured output, and refuses bytes that are not UTF-8", async () => {
    const { ingat, json } = workspace();
    const coloured = "\u001b[31mFAIL\u001b[0m kayak";
    await json(["record"], { stdin: coloured });
    expect(textsOf(await json(["search", "kayak"]))).toEqual([coloured]);
    expect((await ingat(["record"], { stdin: Buffer.from("Nîmes", "latin1") })).stderr).toContain("not UTF-8");
  });

  test("stores nothing when one line is bad, and names it", async () => {
    const { ingat, store } = workspace();
    const result = await ingat(["record", "--input", "json"], { stdin: '{"text":"a"}\n\n{"text":}\n' });
    expect(result).toMatchObject({ code: 2, stderr: expect.stringContaining("Line 3 is not valid JSON") });
    expect(existsSync(store)).toBe(false);
  });

  test("calls no model, and the next search embeds what it left", async () => {
    const { json } = workspace();
    const server = await endpoint();
    await json(["record", "I own a kayak", ...server.model, ...server.embedder()]);
    expect(server.requests).toEqual([]);
    expect(await json(["status", ...server.embedder()])).toMatchObject({ unembedded: 1, pending: { events: 1 } });
    const [hit] = await json(["search", "kayak", ...server.embedder()]);
    expect(hit.similarity).toBeGreaterThan(0);
    // The default embedder is not the store's, and is neither loaded nor refused.
    await json(["record", "I own a canoe"], { env: { INGAT_NO_EMBEDDER: "" } });
    expect(textsOf(await json(["search", "canoe", ...server.embedder()]))).toContain("I own a canoe");
  });
});

describe("remember", () => {
  test("shows what was learned and what was rejected, and history quotes it", async () => {
    const { ingat, file } = workspace();
    const server = await endpoint([{ when: "Lyon", facts: ["I own a yacht"], profiles: { user: { city: "Lyon" } } }]);
    const config = file("ingat.json", { profiles: { user: userSchema } });
    const { stdout } = await ingat(["remember", "I live in Lyon", "--config", config, ...server.model]);
    expect(stdout).toMatch(/created +profile +\S+ +city: Lyon/);
    expect(stdout).toMatch(/REJECTED.*\nfact +I own a yacht/);
    expect((await ingat(["history", "user", "city"])).stdout).toMatch(/set +big-model +Lyon +"I live in Lyon"/);
  });

  test("with no model keeps the event and says so, and --fact needs none", async () => {
    const { ingat, json } = workspace();
    expect(await ingat(["remember", "I own a kayak"])).toMatchObject({
      code: 5,
      stderr: expect.stringContaining("events are recorded"),
    });
    await json(["remember", "--fact", "Ana's kayak is red"]);
    expect((await json(["search", "kayak"])).map(({ kind }) => kind).sort()).toEqual(["event", "fact"]);
  });
});

test("profile set reads values by the schema, and profile reads the past", async () => {
  const { ingat, json, file } = workspace();
  const config = file("ingat.json", { profiles: { user: userSchema } });
  const set = ["profile", "set", "user", "--scope", "user_id=ana", "--config", config];
  expect(
    await json([...set, "city=Paris", "zip=75001", "age=34", "languages=French,English", "--time", "2025-01-01"]),
  ).toEqual({
    city: "Paris",
    zip: "75001",
    age: 34,
    languages: ["French", "English"],
  });
  await json([...set, "zip=", "languages=Malay"]);
  await json(set, { stdin: '{"city":"Lyon"}' });
  expect(await json(["profile"])).toEqual({ user: { city: "Lyon", age: 34, languages: ["Malay"] } });
  expect(await json(["profile", "user", "--as-of", "2025-06-01"])).toMatchObject({ city: "Paris", zip: "75001" });
  expect((await ingat(["context"])).stdout).toContain("Lyon");
  expect(await ingat([...set, "age=old"])).toMatchObject({ code: 2, stderr: expect.stringContaining("age") });
});

test("scopes are repeated or separated by commas, and --also-read widens a search", async () => {
  const { json, ingat } = workspace();
  await json(["record", "kayak here", "--scope", "user_id=ana, repo=a\\,b"]);
  await json(["record", "kayak there"]);
  const narrow = ["search", "kayak", "--scope", "repo=a\\,b", "--scope", "user_id=ana"];
  expect(textsOf(await json(narrow))).toEqual(["kayak here"]);
  expect(await json([...narrow, "--also-read", "user_id=ana"])).toHaveLength(2);
  expect((await ingat(["scopes"])).stdout).toBe("repo=a\\,b,user_id=ana\nuser_id=ana\n");
  for (const scope of ["ana", "", "user_id=", "a=1,a=2"])
    expect(await ingat(["search", "kayak", "--scope", scope])).toMatchObject({ code: 2, stdout: "" });
});

test("reading a store that does not exist says so, and makes none", async () => {
  const { ingat, store } = workspace();
  expect(await ingat(["search", "kayak", "--json"])).toEqual({
    code: 0,
    stdout: "[]\n",
    stderr: `ingat: There is no store at ${store} yet.\n`,
  });
  expect((await ingat(["forget", "--containing", "user_id=ana"])).code).toBe(3);
  expect(existsSync(store)).toBe(false);
});

describe("forget", () => {
  const ana = ["forget", "--scope", "user_id=ana"];

  test("previews, then erases only its target", async () => {
    const { ingat, json } = workspace();
    for (const id of ["a", "b", "c"]) await json(["record", `kayak ${id}`, "--id", id]);
    expect((await ingat([...ana, "--all", "--dry-run"])).stdout).toContain("Would erase 3 events");
    expect(await json([...ana, "--events", "a,b"])).toMatchObject({ dryRun: false, events: 2 });
    expect(textsOf(await json(["search", "kayak"]))).toEqual(["kayak c"]);
    expect(await json(["forget", "--containing", "user_id=ana"])).toMatchObject({ events: 1 });
  });

  test("takes no target from variables that were set for other commands", async () => {
    const { ingat, json } = workspace({ INGAT_SESSION: "s", INGAT_ALL: "1", INGAT_CONTAINING: "user_id=ana" });
    await json(["record", "kayak"]);
    for (const argv of [["forget"], ana, ["forget", "--all"]]) expect((await ingat(argv)).code).toBe(2);
    expect(await json(["search", "kayak"])).toHaveLength(1);
    expect(await json(ana, { env: { INGAT_FORGET_SESSION: "s" } })).toMatchObject({ events: 1 });
  });

  test("asks first on a terminal", async () => {
    const { ingat, json } = workspace();
    await json(["record", "kayak"]);
    for (const stdin of ["n\n", ""]) {
      const refused = await ingat([...ana, "--all"], { stdin, terminal: {} });
      expect(refused).toMatchObject({ code: 130, stderr: expect.stringContaining("This erases 1 event") });
    }
    expect((await ingat([...ana, "--all"], { stdin: "y\n", terminal: {} })).stdout).toContain("Erased 1 event");
  });
});

test("docs adds a folder, reports what it cannot add, lists, searches and removes", async () => {
  const { ingat, json, file, folder } = workspace({ INGAT_SCOPE: "" });
  mkdirSync(join(folder, "book/.git"), { recursive: true });
  file("book/leave.md", "# Leave\n\nParental leave lasts twenty weeks.");
  file("book/.git/hidden.md", "Parental secrets");
  file("book/logo.png", "not a document");
  const scan = file("scan.pdf", "%PDF-1.7");
  const result = await ingat(["docs", "add", join(folder, "book"), scan]);
  expect(result).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("scan.pdf was not added. This is not text"),
  });
  await json(["docs", "add", "-", "--id", "terms"], { stdin: "Refunds take five days." });
  expect((await json(["docs", "list"])).map(({ id }) => id.split("/").at(-1))).toEqual(["leave.md", "terms"]);
  expect(textsOf(await json(["search", "parental", "--collections", "docs"]))).toEqual([
    expect.stringMatching("weeks"),
  ]);
  expect(await json(["docs", "remove", "terms"])).toEqual({ documents: 1 });
  expect(await json(["search", "refunds", "--collections", "docs"])).toEqual([]);
  expect(await json(["docs", "remove", join(folder, "book/leave.md")])).toEqual({ documents: 1 });
  expect(await ingat(["docs", "remove", "terms"])).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('no document "terms"'),
  });
});

test("docs reads a page in the encoding that it declares, and a file in the one that is named", async () => {
  const { json, file } = workspace({ INGAT_SCOPE: "" });
  const holiday = "\xee\xf2\xef\xf3\xf1\xea";
  await json(["docs", "add", file("a.html", Buffer.from(`<meta charset="windows-1251"><p>${holiday}`, "latin1"))]);
  await json(["docs", "add", file("b.html", '<meta charset="windows-1251"><p>отпуск')]);
  await json(["docs", "add", file("c.txt", Buffer.from(holiday, "latin1")), "--encoding", "windows-1251"]);
  expect(await json(["search", "отпуск", "--collections", "docs"])).toHaveLength(3);
});

test("forget refuses a second session instead of erasing only the last", async () => {
  const { ingat } = workspace();
  expect(await ingat(["forget", "--scope", "user_id=ana", "--session", "a", "--session", "b"])).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("--session takes one value"),
  });
});

test("takes messages as a query, and prints one part of a context", async () => {
  const { ingat, json } = workspace();
  await ingat(["record", "I own a kayak"]);
  const stdin = JSON.stringify([
    { role: "user", text: "Where can I take my kayak?" },
    { role: "assistant", text: "Shall I look?" },
    { role: "user", text: "Yes" },
  ]);
  expect(await json(["search", "--messages"], { stdin })).toMatchObject([{ text: "I own a kayak" }]);
  expect((await ingat(["context", "--messages", "--part", "recalled"], { stdin })).stdout).toContain("kayak");
  expect((await ingat(["context", "--messages", "--part", "standing"], { stdin })).stdout).toBe("");
  await ingat(["record", "A kayak for sale", "--scope", "user_id=ana,shop=a"]);
  expect(await json(["search", "kayak", "--containing", "user_id=ana"])).toHaveLength(2);
  expect(await ingat(["search", "--messages", "{}"])).toMatchObject({ code: 2 });
});

test("stores a standing rule, and erases parts of words only when told to", async () => {
  const { json } = workspace();
  expect(await json(["remember", "--standing", "Never suggest bananas."])).toMatchObject({ standing: true });
  const forget = ["forget", "--scope", "user_id=ana", "--text", "nana"];
  expect(await json(forget)).toMatchObject({ memories: 0 });
  expect(await json([...forget, "--within-words"])).toMatchObject({ memories: 1 });
});
