import { expect, it } from "vitest";
import { workspace } from "./support.ts";

it("sets, renames, merges, parts and lists entities", async () => {
  const { ingat, json } = workspace();
  const entities = (...args) => json(["entities", ...args]);
  const made = await entities("set", "Bu Wolan", "zip=40111", "--type", "person", "--alias", "Wulie");
  expect(made).toMatchObject({ type: "person", aliases: ["Wulie"], attributes: { zip: "40111" } });
  await entities("rename", "Wulie", "Bu Wulan");
  expect(await entities("unalias", "Bu Wolan")).toMatchObject({ name: "Bu Wulan", aliases: ["Wulie"] });
  await entities("set", "Dr Putri", "city=Bogor");

  await entities("merge", "Bu Wulan", "Dr Putri");
  const { stdout } = await ingat(["entities", "wul"]);
  expect(stdout).toMatch(/Dr Putri +person +Bu Wulan, Wulie +Bu Wulan +city: Bogor; zip: 40111\n$/);
  await entities("unmerge", "Bu Wulan");
  expect((await entities("set", "Dr Putri", "city=")).attributes).toEqual({});
  expect(await entities("--limit", "1", "--after", made.id)).toMatchObject([{ name: "Dr Putri" }]);

  const unknown = await ingat(["entities", "rename", "Nobody", "Eko"]);
  expect([unknown.code === 0, unknown.stderr]).toEqual([false, 'ingat: There is no entity "Nobody" in this scope.\n']);
});
