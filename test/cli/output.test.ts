import { spawn } from "node:child_process";
import { once } from "node:events";
import { PassThrough } from "node:stream";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Output } from "../../src/cli/output.ts";
import { formatTable } from "../../src/cli/table.ts";
import { run, workspace } from "./support.ts";

test("no stored control character reaches the terminal, and JSON still reads back exactly", async () => {
  const { ingat, json } = workspace({ INGAT_SCOPE: "user_id=\u001b[2Jana" });
  const stored = "kayak \u001b[31mred\u001b]0;title\u0007 \u009b2J \u202eevil\u2066 back\rspace\u007f";
  await json(["record", stored, "--id", "\u001b[1m", "--speaker", "\u202eAna"]);
  const commands = [["search", "kayak"], ["context", "kayak"], ["status"], ["scopes"], ["history", "\u001b[1m"]];
  for (const argv of commands.flatMap((argv) => [argv, [...argv, "--json"]])) {
    const { stdout, stderr } = await ingat(argv);
    expect(stdout + stderr).not.toBe("");
    expect((stdout + stderr).replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
  expect((await json(["search", "kayak"]))[0].text).toBe(stored);
});

test("a table aligns wide letters, drops empty columns, and wraps only on a terminal", () => {
  const rows = [
    { city: "東京", none: undefined, text: "one two three four five six seven" },
    { city: "Nîmes", none: null, text: "a\nb" },
  ];
  expect(formatTable(rows)).toBe("CITY   TEXT\n東京   one two three four five six seven\nNîmes  a b");
  expect(formatTable(rows, 32)).toContain("four five\n       six seven\n");
});

test("long work draws a bar on standard error, and short work none", () => {
  vi.useFakeTimers();
  onTestFinished(vi.useRealTimers);
  const [stdout, stderr] = [new PassThrough(), Object.assign(new PassThrough(), { isTTY: true, columns: 80 })];
  const out = new Output({ stdout, stderr }, false);
  const step = (done) => out.progress({ task: "Downloading", done, total: 4e6, unit: "bytes" });
  step(1e6);
  expect(stderr.read()).toBeNull();
  vi.advanceTimersByTime(1000);
  step(2e6);
  step(4e6);
  expect(String(stderr.read())).toMatch(/█+░+ 2\.0 MB of 4\.0 MB {2}Downloading.*4\.0 MB of 4\.0 MB/s);
  expect(stdout.read()).toBeNull();
});

test("a mistake is a sentence and exit code 2, as JSON when that was asked for", async () => {
  expect(await run(["serch"])).toMatchObject({ code: 2, stderr: expect.stringContaining("Did you mean search?") });
  expect((await run(["search", "x", "--limit", "ten"])).stderr).toBe(
    'ingat: --limit must be a whole number, not "ten".\n',
  );
  const { code, stdout, stderr } = await run(["search", "x", "--json"]);
  expect([code, stdout, JSON.parse(stderr).error.code]).toEqual([2, "", "invalid_input"]);
});

describe("as a process", () => {
  const main = fileURLToPath(new URL("../../src/cli/main.ts", import.meta.url));
  function launch(argv, env) {
    const child = spawn(process.execPath, ["--import", "tsx", main, ...argv], { env: { ...process.env, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    return child;
  }

  test("a reader that goes away is no failure", async () => {
    const { json, env } = workspace();
    await json(["record", "kayak"]);
    const child = launch(["search", "kayak", "--json"], env);
    child.stdout.destroy();
    expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
  });

  test("a worker stays up until SIGTERM, then exits with 0", async () => {
    const child = launch(["worker", "--no-model"], workspace().env);
    expect(String(await once(child.stderr, "data"))).toContain("working");
    child.kill("SIGTERM");
    expect(await once(child, "exit")).toEqual([0, null]);
  });
});
