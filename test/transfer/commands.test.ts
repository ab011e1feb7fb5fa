import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { workspace } from "../cli/support.ts";

const table = "role,content\nuser,I moved to Lyon \u009b\ncat,Meow\n";

test("import says what it added and which lines it refused", async () => {
  const { ingat, json, file, store } = workspace();
  const path = file("chat.csv", table);
  expect((await ingat(["import", path, "--dry-run"])).stdout).toContain("Would add 1 event.");
  expect(existsSync(store)).toBe(false);
  expect(await ingat(["import", path, "--no-model"])).toMatchObject({
    code: 2,
    stdout: expect.stringContaining("Added 1 event. Left out: 1 refused."),
    stderr: expect.stringContaining('Line 3: The role "cat"'),
  });
  expect(await json(["search", "Lyon"])).toHaveLength(1);
  expect((await ingat(["import", `${path}.missing`])).stderr).toContain("There is no");
});

test("an export piped into another store arrives whole", async () => {
  const [from, to] = [workspace(), workspace()];
  await from.ingat(["import", "-"], { stdin: table });
  const { stdout } = await from.ingat(["export"]);
  expect(stdout).toContain("Lyon");
  expect(await to.json(["import", "-"], { stdin: stdout })).toMatchObject({ format: "ingat", added: { events: 1 } });
  expect((await to.ingat(["export"])).stdout).toBe(stdout);
});
