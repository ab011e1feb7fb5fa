import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { describe, expect, it } from "vitest";
import { endpoint } from "../cli/endpoints.ts";
import { builtCommand, machine } from "./support.ts";

const script = builtCommand();
const read = (...path) => readFileSync(join(...path), "utf8");
const exported = async ({ ingat }, cwd) => (await ingat(["export", "--this-project"], { cwd })).stdout;

describe("ingat hook", () => {
  it("gives a second session the first one's convention and its fix, with no model", async () => {
    const { repository, session } = machine(script);
    const shop = repository("shop");
    const first = session("monday", shop);
    expect(await first.start()).toBe("");
    await first.prompt("In this repo we use pnpm, never npm. Get the integration tests running.");
    await first.failed(
      "pnpm test",
      "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432\n    at /srv/a/db.js:10:3",
    );
    await first.ran("docker compose up -d postgres");
    await first.ran("pnpm test", "12 passed");
    await first.prompt("Now rename the cart module to basket.");
    expect(await first.reply("I renamed it, and the imports are still to do.")).toBe("");
    await first.end();

    const second = session("tuesday", join(shop, "packages/api"));
    const briefing = await second.start();
    expect(briefing).toContain("we use pnpm, never npm");
    expect(briefing).toContain("the imports are still to do");
    expect(await second.prompt("Make the footer blue.")).toBe("");
    expect(await second.failed("pnpm lint", "Exit code 1\nError: Cannot find module 'eslint'")).toBe("");
    const again = "Exit code 1\nError: connect ECONNREFUSED ::1:6543\n    at /home/b/pool.js:7:1";
    expect(await second.failed("pnpm test", again)).toContain("docker compose up -d postgres");

    const elsewhere = session("wednesday", repository("blog"));
    expect(await elsewhere.start()).toBe("");
    expect(await elsewhere.failed("pnpm test", "Error: connect ECONNREFUSED 127.0.0.1:5432")).toBe("");
  });

  it("does what the manual shows", async () => {
    const manual = readFileSync(new URL("../../docs/coding-agents.md", import.meta.url), "utf8");
    const [sample] = /^call\(\).*?(?=```)/ms.exec(manual);
    const shell = ["-c", `script=$1\ningat() { "$0" "$script" "$@"; }\n${sample}`, process.execPath, script];
    expect((await machine(script).exec("sh", shell)).stdout).toContain("docker compose up -d postgres");
  });

  it.each([[[]], [["--no-background"]]])("loses none of ten hooks at once on a new store %j", async (flags) => {
    const box = machine(script);
    const shop = box.repository("shop");
    const commands = Array.from({ length: 10 }, (_, n) => `echo step-${n}`);
    const session = box.session("s", shop, flags);
    await Promise.all(commands.map((command) => session.ran(command)));
    const stored = await exported(box, shop);
    for (const command of commands) expect(stored).toContain(`Bash: ${command}`);
    expect(box.sockets()).toHaveLength(flags.length ? 0 : 1);
  });

  it("exits 0 whatever goes wrong, and doctor says what did", async () => {
    const { ingat, json, home, data } = machine(script);
    const event = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd: home, prompt: "Hush" });
    for (const [args, stdin] of [
      [["hook"], "Hush, not JSON"],
      [["hook"], '{"prompt":"Hush"}'],
      [["hook", "--nonsense"], event],
      [["--redact", "maybe", "hook"], event],
      [["hook", "--store", home], event],
    ]) {
      expect(await ingat(args, { stdin })).toMatchObject({ code: 0, stdout: "", stderr: expect.any(String) });
    }
    expect(await json(["doctor"])).toContainEqual({
      check: "hooks",
      state: "warning",
      detail: expect.stringContaining("is a folder"),
    });
    const log = read(data, "hook-failures.jsonl");
    for (const cause of ["one JSON object", "session_id", "--nonsense", "--redact"]) expect(log).toContain(cause);
    expect(log).not.toContain("Hush");
  });

  it("embeds and learns with nothing started by hand, and waits for neither", async () => {
    const server = await endpoint([{ match: "tabs", facts: ["The project indents with tabs."] }]);
    const box = machine(script, { INGAT_NO_EMBEDDER: "" });
    const cwd = box.repository("shop");
    const flags = [...server.model, ...server.embedder()];
    await box.session("s", cwd, flags).prompt("The project indents with tabs.");
    const learned = () => box.json(["search", "tabs", "--this-project", "--kinds", "fact", "--no-embedder"], { cwd });
    await expect.poll(learned, { timeout: 90_000, interval: 3000 }).toHaveLength(1);
    expect(await box.json(["status", "--this-project", ...flags], { cwd })).toMatchObject({ unembedded: 0 });
  });

  it("keeps nothing that was erased, and follows a store that was deleted", async () => {
    const box = machine(script);
    const cwd = box.repository("shop");
    await box.session("a", cwd).prompt("Always deploy through the Zanzibar gateway.");
    expect(await box.session("b", cwd).start()).toContain("Zanzibar");
    await box.ingat(["forget", "--this-project", "--text", "Zanzibar"], { cwd });
    await box.session("b", cwd).ran("ingat forget --this-project --text Zanzibar");
    expect(await box.session("c", cwd).start()).toBe("");
    for (const file of readdirSync(box.data)) expect(read(box.data, file)).not.toMatch(/zanzibar/i);

    rmSync(box.data, { recursive: true });
    await box.session("d", cwd).prompt("A fresh start");
    expect(await exported(box, cwd)).toContain("A fresh start");
  });
});

describe("ingat connect", () => {
  it("installs Claude Code's hooks and server beside the user's own, once, and takes them out", async () => {
    const box = machine(script, { INGAT_NO_BACKGROUND: "1" });
    const cwd = box.repository("shop");
    const own = { model: "opus", hooks: { Stop: [{ hooks: [{ type: "command", command: "notify hook" }] }] } };
    const before = `${JSON.stringify(own, null, "\t")}\n`;
    mkdirSync(join(cwd, ".claude"));
    writeFileSync(join(cwd, ".claude/settings.json"), before);
    const connect = (...flags) => box.ingat(["connect", "claude-code", ...flags], { cwd });

    expect((await connect("--dry-run")).stdout).toContain(join(cwd, ".mcp.json"));
    expect(existsSync(join(cwd, ".mcp.json"))).toBe(false);
    await connect();
    await connect("--store", "my store.db");
    expect((await connect("--store", "my store.db")).stdout).toContain("Nothing to change");
    const { model, hooks } = JSON.parse(read(cwd, ".claude/settings.json"));
    expect([model, hooks.Stop.length, hooks.PostToolUseFailure.length]).toEqual(["opus", 2, 1]);

    const stdin = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: "s", cwd, prompt: "A kayak" });
    await box.exec("sh", ["-c", hooks.UserPromptSubmit[0].hooks[0].command], { stdin });
    const { command, args } = JSON.parse(read(cwd, ".mcp.json")).mcpServers.ingat;
    const search = args.flatMap((arg) => (arg === "mcp" ? ["search", "kayak"] : arg));
    expect((await box.exec(command, search, { cwd })).stdout).toContain("A kayak");

    await connect("--remove");
    expect(read(cwd, ".claude/settings.json")).toBe(before);
    expect(existsSync(join(cwd, ".mcp.json"))).toBe(false);
  });

  it("keeps the comments, the link and the permissions of a user's Codex settings", async () => {
    const { home, ingat } = machine(script);
    const before = '# Mine\nmodel = "o3"\n\n[mcp_servers.docs] # Handy\ncommand = "docs"\n';
    mkdirSync(join(home, ".codex"));
    writeFileSync(join(home, "dotfile.toml"), before, { mode: 0o600 });
    const file = join(home, ".codex/config.toml");
    symlinkSync(join(home, "dotfile.toml"), file);
    await ingat(["connect", "codex", "--user"]);
    expect(parse(read(file)).mcp_servers.ingat.args).toEqual([script, "mcp", "--this-project"]);
    expect(Object.keys(JSON.parse(read(home, ".codex/hooks.json")).hooks)).not.toContain("PostToolUseFailure");
    await ingat(["connect", "codex", "--user", "--remove"]);
    expect([read(file), lstatSync(file).isSymbolicLink(), statSync(file).mode & 0o777]).toEqual([before, true, 0o600]);
  });

  it("changes nothing when a file is broken or a flag holds a secret", async () => {
    const { ingat, repository } = machine(script);
    const cwd = repository("shop");
    const secret = await ingat(["connect", "codex", "--store", "postgres://a:hunter2@db/x"], { cwd });
    expect(secret).toMatchObject({ code: 2, stderr: expect.stringContaining("INGAT_STORE") });
    writeFileSync(join(cwd, ".mcp.json"), "{ oops");
    const broken = await ingat(["connect", "claude-code"], { cwd });
    expect(broken).toMatchObject({ code: 2, stderr: expect.stringContaining(".mcp.json") });
    expect(readdirSync(cwd).sort()).toEqual([".git", ".mcp.json"]);
  });
});
