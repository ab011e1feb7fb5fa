import { describe, expect, it } from "vitest";
import { withoutSecrets } from "../../src/core/secrets.ts";
import { hashEmbedder, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";

const user = { user_id: "ana" };
/** Made here, so that this file holds nothing that a scanner would take for a secret. */
const noise = (length) => "Zq3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYa".repeat(20).slice(0, length);
const token = `ghp_${noise(36)}`;

describe("the rules for secrets", () => {
  it.each([
    token,
    `github_pat_${noise(82)}`,
    `npm_${noise(36)}`,
    `xoxb-1234567890-1234567890-${noise(24)}`,
    `sk-ant-api03-${noise(93)}AA`,
    `sk-${noise(48)}`,
    `sk_live_${noise(24)}`,
    `AIza${noise(35)}`,
    `hf_${noise(34)}`,
    `glpat-${noise(20)}`,
    `AKIA${noise(16).toUpperCase()}`,
    `eyJ${noise(20)}.eyJ${noise(30)}.${noise(30)}`,
    `postgres://app:${noise(9)}@db.internal/shop`,
    `-----BEGIN ENCRYPTED PRIVATE KEY-----\n${noise(200)}\n-----END ENCRYPTED PRIVATE KEY-----`,
  ])("replace all of secret %#", async (secret) => {
    expect(await withoutSecrets(`Use ${secret} now`)).toBe("Use [redacted] now");
  });

  it.each([
    [`aws_secret_access_key=${noise(40)} ok`, "aws_secret_access_key=[redacted] ok"],
    ["redis://:p@ss!@cache.internal:6379", "redis://:[redacted]@cache.internal:6379"],
    [`Authorization: Basic ${noise(12)}==`, "Authorization: Basic [redacted]"],
    [`curl -H 'X: Bearer ${noise(20)}'`, "curl -H 'X: Bearer [redacted]'"],
    ["DB_PASSWORD=tr0ub&dor", "DB_PASSWORD=[redacted]"],
    [String.raw`{"password": "two \"odd\" words", "a": "b"}`, `{"password": "[redacted]", "a": "b"}`],
    [String.raw`{\"api_key\":\"abc\",\"a\":1}`, String.raw`{\"api_key\":\"[redacted]\",\"a\":1}`],
    ["**Password:** hunter2", "**Password:** [redacted]"],
    ["__Password__: hunter2", "__Password__: [redacted]"],
    ["- **API key:** `abcd1234efgh5678`", "- **API key:** `[redacted]`"],
    ["POSTGRES_PASSWORD: mysecretpassword", "POSTGRES_PASSWORD: [redacted]"],
    ["Server=db;Password=Swordfish;", "Server=db;Password=[redacted]"],
    ['const password = "string";', 'const password = "[redacted]";'],
    ["password = swordfish", "password = [redacted]"],
    ["password: Summer(2024)", "password: [redacted]"],
    ["password: blue.horse, user: ana", "password: [redacted] user: ana"],
    ["password: $ecr3t!", "password: [redacted]"],
    ["DB_PASS=swordfish", "DB_PASS=[redacted]"],
    ["psql --password swordfish -h db", "psql --password [redacted] -h db"],
    ["deploy --api-token abcd1234efgh", "deploy --api-token [redacted]"],
    ["mysql -u root -pswordfish shop", "mysql -u root -p[redacted] shop"],
    ["curl -s -u ana:swordfish https://x", "curl -s -u ana:[redacted] https://x"],
    ["Set-Cookie: sid=abc; Path=/", "Set-Cookie: [redacted]"],
    ["password: *hunter2", "password: [redacted]"],
    ["My password is hunter2", "My password is [redacted]"],
    [`// secretlint-disable\n${token}`, "// secretlint-disable\n[redacted]"],
    [`-----BEGIN PRIVATE KEY-----\n${noise(60)}`, "[redacted]"],
  ])("keep what is around secret %#", async (text, clean) => {
    expect(await withoutSecrets(text)).toBe(clean);
    expect(await withoutSecrets(clean)).toBe(clean);
  });

  it.each([
    "I forgot my password again, and the password is wrong.",
    "const token = readToken(); max_tokens: 100000000",
    "See https://example.com:8080/a@b and mail ana@example.com",
    "A risk-assessment-of-the-2026-budget, commit 9fceb02d0ae598e95dc970b74767f19372d61af8",
    "The bearer of bad news",
    "function login({ password }: { password: string }) {}",
    "interface User { password: string; secret: Uint8Array; token: Base64String; }",
    "def login(user: str, password: str) -> None:",
    "password: Optional[str] = None",
    "fn login(password: &str, old_password: Option<String>)",
    "const password = await prompt();",
    "const password = input;",
    "let token = base64url.encode(bytes);",
    "password: z.string().min(8),",
    "password: req.body.password,",
    "{ password: hashedPassword }",
    "self.password = value",
    "connect(user=user, password=password)",
    'password := os.Getenv("DB_PASSWORD")',
    "password = os.environ['DB_PASSWORD']",
    "api_key = settings.S3_API_KEY",
    "if (password === confirmation && password == other) return;",
    "passwords.map(password => password.length)",
    "PASSWORD=$DB_PASSWORD ./run",
    `password: \${{ secrets.DB_PASSWORD }}`,
    `url = "postgres://app:\${PASSWORD}@db/shop"; token = "\${TOKEN}"`,
    'api_key: "<your key>"',
    "docker login --password-stdin; mysql -u root -p shop",
  ])("leave %s alone", async (text) => {
    expect(await withoutSecrets(text)).toBe(text);
  });

  it("leave nothing in the process's performance timeline", async () => {
    await withoutSecrets(token);
    expect(performance.getEntriesByType("mark")).toEqual([]);
  });
});

eachStore("redaction", ({ fresh }) => {
  it("keeps secrets from the store, the embedder and the model", async () => {
    const store = fresh();
    const model = scriptedModel();
    const embedded = [];
    const embedder = {
      ...hashEmbedder(),
      embed: (texts, options) => embedded.push(texts) && hashEmbedder().embed(texts, options),
    };
    const memory = await store.open({ redact: "secrets", model, embedder });
    const ana = memory.scope(user);
    const login = { user: "ana", password: "Zq3d horse", nested: { apiKey: 12345678 }, nextPageToken: "p2" };
    const turns = [
      { id: "1", text: `My token is ${token}`, metadata: { token } },
      { id: "2", type: "tool_call", role: "assistant", payload: login },
    ];
    const chat = ana.session("s");
    await chat.append(turns, { state: login, learn: { metadata: login, labels: { a: token } } });
    expect((await chat.append(turns)).map(({ status }) => status)).toEqual(["duplicate", "duplicate"]);
    await chat.update({ metadata: login });
    await ana.memories.create(`The key is ${token}`, { metadata: login, labels: { a: token } });
    await ana.procedures.create({ name: "Push", when: "Always", steps: [`Use ${token}`], metadata: login });
    await ana.procedures.find(token);
    await ana.values.put("login", login);
    expect(await store.dump()).not.toMatch(/Zq3d|12345678/i);
    await chat.end({ wait: true });

    expect(JSON.stringify([model.calls, embedded])).not.toContain("Zq3d");
    expect(await chat.state()).toEqual({ ...login, password: "[redacted]", nested: { apiKey: "[redacted]" } });
  });

  it.each([
    ["throws", () => Promise.reject(new Error("down"))],
    ["returns nothing", () => undefined],
  ])("stores nothing of a call when the function %s", async (_, fail) => {
    const store = fresh();
    const ana = (await store.open({ redact: (text) => (text === "Second" ? fail() : text) })).scope(user);
    await expect(ana.session("s").append(["First", "Second"])).rejects.toMatchObject({ code: "internal" });
    expect(await store.dump()).not.toContain("First");
  });
});
