import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { projectScope } from "../../src/core/coding-agent/scopes.ts";
import { builtCommand, machine } from "../hooks/support.ts";
import { eachStore } from "../support/stores.ts";
import { eventsOf, fileOf, fixture, nothingAdded } from "./support.ts";

const files = [fixture("claude-code.jsonl"), fixture("codex.jsonl")];
const [shop, blog] = ["/made-up/shop", "/made-up/blog"].map((folder) => projectScope(folder));

eachStore("Coding agents' transcripts", ({ open }) => {
  test("give what the user typed, each call with its outcome and each turn's reply, in the project's scope", async () => {
    const memory = await open();
    expect(await memory.import({ files })).toMatchObject({ added: { events: 8 }, problems: [] });
    const events = await eventsOf(memory);
    const of = (id) => events.filter(({ session }) => session === id);
    expect(of("s1")).toMatchObject([
      { scope: shop, role: "user", text: "Always use pnpm. Run the tests.", time: "2025-08-01T10:03:00.000Z" },
      { type: "tool_call", text: expect.stringContaining("Cannot find module zod"), payload: { ok: false } },
      { type: "tool_call", payload: { arguments: { command: "pnpm install" }, ok: true, output: "Done" } },
      { role: "assistant", text: "They pass now." },
      { role: "user", text: "Thanks" },
    ]);
    expect(of("s2")).toMatchObject([
      { scope: blog, role: "user", text: "Build it" },
      { type: "tool_call", payload: { ok: false, output: "No rule for all" } },
      { role: "assistant", text: "There is no Makefile." },
    ]);
    await memory.scope(shop).forget({ text: "Thanks" });
    expect(await memory.import({ files })).toMatchObject({ added: nothingAdded, skipped: { existing: 7, erased: 1 } });
  });

  test("lose their secrets, and a line that was cut off is reported", async () => {
    const memory = await open();
    const token = `ghp_${"a1B2".repeat(9)}`;
    const text = `${readFileSync(files[0], "utf8").replace("Thanks", `Use ${token}`)}{"type":"user","mess`;
    expect(await memory.import(fileOf(text))).toMatchObject({ added: { events: 5 }, problems: [{ line: 14 }] });
    expect(JSON.stringify(await eventsOf(memory))).not.toContain(token);
  });
});

const script = builtCommand();

test("with no flag, an import adds to the hooks' store only what they did not record", async () => {
  const { session, json } = machine(script);
  const hooks = session("s1", "/made-up/shop");
  await hooks.prompt("Always use pnpm. Run the tests.");
  const call = { tool_name: "Bash", tool_input: { command: "pnpm test" }, tool_use_id: "t1" };
  await hooks.send("PostToolUseFailure", { ...call, error: "Exit code 1\nThe hook may hear other words" });
  await hooks.reply("They pass now.");
  expect(await json(["import", fixture(""), "--dry-run"])).toMatchObject({ skipped: { existing: 3 } });
  expect(await json(["import", files[0], "--no-wait"])).toMatchObject({
    added: { events: 2 },
    skipped: { existing: 3 },
    problems: [],
  });
});
