import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { resolveSettings } from "../../src/cli/settings.ts";
import { userSchema, workspace } from "./support.ts";

describe("variables", () => {
  test("a switch's variable is read as true or false, and nothing else", async () => {
    const { ingat } = workspace();
    const printsJson = async (INGAT_JSON) => (await ingat(["scopes"], { env: { INGAT_JSON } })).stdout === "[]\n";
    for (const text of ["1", "true", "YES"]) expect(await printsJson(text)).toBe(true);
    for (const text of ["0", "false", "off", ""]) expect(await printsJson(text)).toBe(false);
    expect((await ingat(["scopes"], { env: { INGAT_JSON: "maybe" } })).stderr).toContain("INGAT_JSON must be 1 or 0");
  });

  test("a flag replaces its variable, wherever it stands", async () => {
    const { json } = workspace({ INGAT_LIMIT: "many", INGAT_BANK: "shop" });
    await json(["--bank", "other", "record", "kayak", "--scope", "repo=a"]);
    expect(await json(["scopes", "--limit", "5", "--bank=other"])).toEqual([{ repo: "a" }]);
  });
});

test("a ~ that no shell expanded is the home folder", async () => {
  expect((await resolveSettings({ store: "~/a.db" }, {})).store).toBe(`${homedir()}/a.db`);
});

describe("models", () => {
  const server = { modelUrl: "http://localhost:1/v1", modelName: "a" };
  const modelOf = async (flags, variables) => (await resolveSettings(flags, variables)).model;

  test("a flag that chooses a kind of model overrides the variables of another kind", async () => {
    expect(await modelOf({ model: "local" }, server)).toBe("local");
    expect(await modelOf({ noModel: true }, server)).toBe(false);
    expect(await modelOf(server, { noModel: true })).toMatchObject({ name: "a" });
    expect(await modelOf({ modelName: "b" }, server)).toMatchObject({ url: server.modelUrl, name: "b" });
    await expect(modelOf({ modelName: "b" }, {})).rejects.toThrow("--model-url or INGAT_MODEL_URL");
    await expect(modelOf({ model: "gpt-5" }, {})).rejects.toThrow("--model-name");
  });

  test("the config file's key goes to the file's server alone", async () => {
    const model = { url: "http://localhost:2/v1", name: "filed", apiKey: "secret", headers: { a: "b" } };
    const config = workspace().file("ingat.json", { model });
    expect(await modelOf({ config, modelName: "b" }, {})).toEqual({ ...model, name: "b" });
    expect(await modelOf({ config, ...server }, {})).toEqual({ url: server.modelUrl, name: "a" });
  });
});

describe("the config file", () => {
  const settings = { profiles: { user: userSchema }, metadata: { owner: "Zoë" }, retention: { archiveAfter: "30d" } };
  const text = JSON.stringify(settings, null, 2).replaceAll("\n", "\r\n");

  test.each([
    ["UTF-8 with a byte-order mark", Buffer.from(`\ufeff${text}`)],
    ["UTF-16", Buffer.from(`\ufeff${text}`, "utf16le")],
  ])("is read in %s", async (_, bytes) => {
    const { json, file } = workspace();
    expect(await json(["configure", "--config", file("ingat.json", bytes)])).toMatchObject({
      ...settings,
      profiles: { user: { schema: userSchema } },
    });
  });

  test("has paths that are relative to itself", async () => {
    const { json, file, folder } = workspace({ INGAT_STORE: "" });
    file("user.json", userSchema);
    const env = { INGAT_CONFIG: file("ingat.json", { store: "data/a.db", profiles: { user: "user.json" } }) };
    expect(await json(["profile", "set", "user", "city=Lyon"], { env })).toEqual({ city: "Lyon" });
    expect(existsSync(join(folder, "data/a.db"))).toBe(true);
  });

  test.each([
    ['{\n  "bank": "a",\n}', "not valid JSON at line 3"],
    ['{"model": {"apiKey": sk-secret}}', "not valid JSON"],
    ['{"profile": {}}', 'Unrecognized key: "profile"'],
    ['{"retention": {"archiveAfter": 30}}', "retention.archiveAfter"],
    ["", "is empty"],
  ])("names the fault in %j", async (content, cause) => {
    const { ingat, file } = workspace();
    const { code, stderr } = await ingat(["status", "--config", file("ingat.json", content)]);
    expect(code).toBe(2);
    expect(stderr).toContain(cause);
    expect(stderr).not.toContain("secret");
  });

  test("puts an earlier schema back only through configure", async () => {
    const { ingat, json, file } = workspace();
    const older = file("older.json", { profiles: { user: userSchema } });
    const newer = file("newer.json", { profiles: { user: { properties: { pet: { type: "string" } } } } });
    for (const config of [older, newer, older]) await json(["record", "kayak", "--config", config]);
    expect((await ingat(["doctor", "--config", older])).stdout).toContain("another version of user");
    expect((await json(["configure", "--config", older])).profiles.user.schema).toEqual(userSchema);
  });
});
