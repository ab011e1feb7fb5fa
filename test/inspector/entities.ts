import { expect, test } from "vitest";

const cardOf = (name) => `.tiles .card:has(h2 .words:text-is("${name}"))`;

export function entities(visit) {
  test("an attribute of the user goes on the user's card", async () => {
    const { page, memory, at, button, confirm, type, sees, texts } = await visit();
    const ana = memory.scope({ user_id: "ana" });
    await ana.entities.set("self", { attributes: { shoes: "38" } });
    await page.goto(at("entities"));
    await button("Set an attribute").click();
    await type("Entity", "The user");
    await type("Attribute", "hat");
    await type("Value", "56");
    await confirm("Save");
    await button("Add an attribute").click();
    await type("Attribute", "gloves");
    await type("Value", "7");
    await confirm("Save");
    await sees("gloves", cardOf("The user"));
    expect(await texts(".tiles h2")).toEqual(["The user person"]);
    expect((await ana.entities.get("self")).attributes).toEqual({ shoes: "38", hat: "56", gloves: "7" });
  });

  test("entities are renamed, typed, aliased, merged and parted, and a timeline shows both sides", async () => {
    const { page, memory, at, link, button, confirm, type, sees, texts, settled } = await visit();
    const ana = memory.scope({ user_id: "ana" });
    await ana.entities.set("Bu Wulan", { attributes: { city: "Bandung" }, time: "2025-01-01T00:00:00Z" });
    await ana.entities.set("Dr Wolan", { attributes: { city: "Jakarta" }, time: "2025-06-01T00:00:00Z" });
    await page.goto(at("entities"));
    await button("Edit", cardOf("Dr Wolan")).click();
    await type("Name", "Dr Wulan");
    await type("Also called", "the doctor");
    await page.getByLabel("Type").selectOption("person");
    await confirm("Save");
    const doctor = { name: "Dr Wulan", type: "person", aliases: ["Dr Wolan", "the doctor"] };
    expect(await ana.entities.get("the doctor")).toMatchObject(doctor);

    await button("Merge", cardOf("Bu Wulan")).click();
    await type("It is the same as", "Dr Wulan");
    await confirm("Merge");
    await link("city").click();
    await sees("Dr Wulan", ".detail .eyebrow");
    await sees("said of Bu Wulan", ".timeline");
    expect(await texts(".timeline .value")).toEqual(["Jakarta", "Bandung"]);
    await button("Roll back").click();
    await sees("Bandung", cardOf("Dr Wulan"));
    await settled();

    await ana.entities.set("Bu Wulan", { attributes: { city: "Bogor" } });
    await button("Edit", ".detail").click();
    await confirm("Save");
    await sees("Nothing was saved.", "dialog");
    await confirm("Cancel");

    await button("Part Bu Wulan").click();
    await sees("Bogor", cardOf("Bu Wulan"));
    await sees("Jakarta", cardOf("Dr Wulan"));
  });

  test("relations are drawn, and entities are searched and read a page at a time", async () => {
    const { page, memory, at, button, sees, texts, search, settled } = await visit({ embedder: false });
    const ana = memory.scope({ user_id: "ana" });
    for (let index = 0; index < 50; index++) await ana.entities.set(`Shop ${index}`, {});
    await ana.entities.set("Pontis", { attributes: { founder: "Maya" } });
    await ana.entities.set("Maya", { attributes: { employer: "Pontis", job: "dentist" } });
    await ana.entities.set("self", { attributes: { sister: "Maya" } });
    await page.goto(at("entities"));
    await sees("The user", ".tiles");
    expect(await texts(".tiles h2")).toHaveLength(50);
    await button("Show more").click().then(settled);
    expect(new Set(await texts(".tiles h2")).size).toBe(53);
    const drawn = await page.locator("svg a").evaluateAll((nodes) => nodes.map((node) => node.ariaLabel));
    expect(drawn).toEqual(["The user", "The user, sister: Maya", "Maya, employer: Pontis", "Pontis, founder: Maya"]);
    await search("Search entities", "pont");
    expect(await texts(".tiles h2")).toEqual(["Pontis other"]);
  });
}
