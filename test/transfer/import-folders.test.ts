import { cpSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { workspace } from "../cli/support.ts";
import { freshStore, scratchFolder } from "../support/stores.ts";
import { eventsOf, fileOf, fixture, nothingAdded, scope, zipOf } from "./support.ts";

const open = () => freshStore("sqlite").open({ store: ":memory:", embedder: false });

test("a zip gives what its folder gives, with progress, and none of its uploads", async () => {
  const memory = await open();
  const files = readdirSync(fixture("chatgpt")).map((name) => [
    `export/${name}`,
    readFileSync(fixture(`chatgpt/${name}`)),
  ]);
  const uploads = { "export/file-1.csv": "content\nNot mine", "__MACOSX/._user.json": "\0" };
  const zip = fileOf(await zipOf({ ...Object.fromEntries(files), ...uploads }));
  const steps = [];
  const report = await memory.import(zip, { scope, onProgress: (step) => steps.push(step) });
  expect(report).toMatchObject({ added: { events: 4 }, problems: [] });
  expect(report.files.skipped).toHaveLength(3);
  expect(steps.at(-1)).toMatchObject({ task: "Importing", done: steps.at(-1).total });
  expect((await memory.import(fixture("chatgpt"), { scope })).added).toEqual(nothingAdded);
});

test("an archive that declares too much text, or hides how much it holds, or is cut off, stores nothing", async () => {
  const memory = await open();
  const table = `content\n${"Hello\n".repeat(100)}`;
  const declaring = async (size, names) => {
    const zip = await zipOf(Object.fromEntries(names.map((name) => [name, table])));
    for (let at = zip.indexOf("PK\x01\x02"); at !== -1; at = zip.indexOf("PK\x01\x02", at + 1))
      zip.writeUInt32LE(size, at + 24);
    return fileOf(zip);
  };
  await expect(memory.import(await declaring(4e9, ["a.csv", "b.csv", "c.csv"]), { scope })).rejects.toMatchObject({
    code: "too_large",
    message: expect.stringContaining("10 GB"),
  });
  await expect(memory.import(await declaring(20, ["a.csv"]), { scope })).rejects.toThrow("too many bytes");
  const cut = (await zipOf({ "a.csv": table })).subarray(0, 60);
  await expect(memory.import(fileOf(cut), { scope })).rejects.toThrow("nor a whole zip");
  const workbook = await zipOf({ "[Content_Types].xml": "<Types/>" });
  await expect(memory.import(fileOf(workbook), { scope })).rejects.toThrow("as CSV");
  expect(await memory.scopes()).toEqual([]);
});

test("a folder of mixed files names each one that it skips or cannot read", async () => {
  const { ingat, folder } = workspace();
  const mixed = join(folder, "mixed");
  mkdirSync(mixed);
  for (const name of ["MEMORY.md", "telegram", "slack"]) cpSync(fixture(name), join(mixed, name), { recursive: true });
  const others = {
    "README.md": "- Not a fact",
    "photo.jpg": "x",
    "settings.json": '{"theme":"dark"}',
    "cut.json": '[{"content":',
  };
  for (const [name, content] of Object.entries(others)) writeFileSync(join(mixed, name), content);
  symlinkSync(mixed, join(mixed, "loop"));
  const { code, stdout, stderr } = await ingat(["import", mixed, fixture("whatsapp/ios.txt"), "--no-wait"]);
  expect([code, stdout]).toEqual([2, "Added 11 events, 5 memories from 4 files. Left out: 1 refused.\n"]);
  for (const name of ["README.md", "photo.jpg", "settings.json", "loop"])
    expect(stderr).toContain(`Skipped ${join(mixed, name)}.`);
  expect(stderr).toMatch(/cut\.json: Line 1: the file is cut off/);
});

test("a named file that cannot be read, or a second user in any file, stops them all", async () => {
  const memory = await open();
  const [ana, budi] = ["ana", "budi"].map((user) => fileOf(`user_id,content\n${user},Hello\n`));
  await expect(memory.import({ files: [ana, budi] }, { scope })).rejects.toThrow("several users");
  const cut = fileOf('[{"content":');
  await expect(memory.import({ files: [ana, cut] })).rejects.toThrow(`${cut}: Line 1`);
  await expect(memory.import(scratchFolder())).rejects.toThrow("nothing to import");
  expect(await memory.scopes()).toEqual([]);
});

test("files that open alike are each stored whole in one command", async () => {
  const memory = await open();
  const files = ["Tea", "Coffee"].map((drink) => fileOf(`User: Hi\nAssistant: What will you have?\nUser: ${drink}\n`));
  await memory.import({ files }, { scope });
  expect(await eventsOf(memory)).toHaveLength(6);
});
