import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";
import { gate } from "../support/stores.ts";
import { addSample } from "./sample.ts";

export function correcting(visit) {
  test("a dialog names its target, and closes when the page changes", async () => {
    const { page, memory, at, link, button, sees } = await visit();
    for (const user_id of ["ana", "budi"]) await memory.scope({ user_id }).memories.create(`I am ${user_id}`);
    await page.goto(at("facts"));
    await sees("I am ana");
    for (const action of ["Erase scope", "Add a fact"]) {
      await page.goto(at("facts", { user_id: "budi" }));
      await sees("I am budi");
      await button(action).click();
      await sees("user_id budi in the bank default", "dialog");
      await page.goBack();
      await sees("I am ana");
      await page.locator("dialog").waitFor({ state: "detached" });
    }

    // Nor does it open over the next page when its preview is slow.
    const preview = gate();
    await page.route("**/forget", (route) => preview.opened.then(() => route.continue()));
    await link("user_id budi").click();
    await sees("budi", "h1");
    await button("Erase scope").click();
    expect(await button("Erase for good").isDisabled()).toBe(true);
    await page.goBack();
    await sees("I am ana");
    await Promise.all([page.waitForResponse("**/forget"), preview.open()]);
    expect(await page.locator("dialog").count()).toBe(0);
    expect(await memory.scopes()).toHaveLength(2);
  });

  test("adding a schema never replaces one, and changing one says what it would hide", async () => {
    const { page, memory, at, link, button, confirm, type, sees } = await visit({ schemas: {} });
    const text = { type: "string" };
    await page.goto(at("profiles"));
    await button("Add a schema").click();
    await memory.configure({ profiles: { "user-profile": { type: "object", properties: { diet: text, pet: text } } } });
    const ana = memory.scope({ user_id: "ana" });
    await ana.setProfile("user-profile", { diet: "vegan", pet: "cat" });
    await confirm("Save");
    await sees('already has a schema "user-profile"', "dialog");
    expect(await ana.profile("user-profile")).toEqual({ diet: "vegan", pet: "cat" });
    await confirm("Cancel");

    await link("Schemas").click();
    await button("Add a schema").click();
    expect(await page.getByLabel("Id", { exact: true }).inputValue()).toBe("");
    await type("Id", "shop");
    await confirm("Save");
    await sees("list of string", ".content");

    await button("Change user-profile").click();
    await type("JSON Schema", JSON.stringify({ type: "object", properties: { diet: text } }));
    await confirm("Save");
    await sees("Every profile will be read without pet.", "dialog");
    await confirm("Save");
    expect(await ana.profile("user-profile")).toHaveProperty("pet");
    await page.getByLabel("Hide these values").check();
    await confirm("Save");
    expect(await ana.profile("user-profile")).toEqual({ diet: "vegan" });

    await button("Remove shop").click();
    await confirm("Remove it");
    expect(Object.keys((await memory.config()).profiles)).toEqual(["user-profile"]);
  });

  test("an edit is refused when the value has changed elsewhere, and brings nobody back from an erasure", async () => {
    const { page, memory, at, link, button, confirm, type, sees, settled } = await visit();
    const ana = memory.scope({ user_id: "ana" });
    await ana.setProfile("user-profile", { languages: ["French"] });
    await page.goto(at("profiles"));
    await link("languages").click();
    await button("Edit").waitFor();
    await ana.setProfile("user-profile", { languages: ["French", "Malay"] });
    await button("Edit").click();
    await type("Value", "French\nGerman");
    await confirm("Save");
    await sees("Nothing was saved.", "dialog");
    await sees("Malay", ".detail");
    await confirm("Cancel");

    await ana.setProfile("user-profile", { languages: ["Malay"], city: "Lyon" });
    await button("Set city").click();
    await type("Value", "Nice");
    await confirm("Save");
    await sees("Nothing was saved.", "dialog");
    await confirm("Cancel");
    await ana.setProfile("user-profile", { languages: ["Thai"] });
    await button("Clear").click();
    await sees("Nothing was saved.", "#toast");
    expect(await ana.profile("user-profile")).toEqual({ languages: ["Thai"], city: "Lyon" });

    for (const action of ["Set diet", "Edit"]) {
      await ana.setProfile("user-profile", { city: "Lyon" });
      await page.goto(at("profiles"));
      await page.reload();
      await link("city").click();
      await button("Edit").waitFor();
      await settled();
      await ana.forget({ all: true });
      await button(action).click();
      await type("Value", "Nice");
      await confirm("Save");
      await confirm("Save");
      await sees("Nothing was saved.", "dialog");
      expect(await memory.scopes()).toEqual([]);
    }
  });

  test("erasing a scope offers to erase the person", async () => {
    const { page, memory, at, button, confirm, sees } = await visit();
    const others = [{ agent_id: "chef", user_id: "budi" }];
    for (const scope of [{ user_id: "ana" }, { user_id: "ana", agent_id: "chef" }, ...others])
      await memory.scope(scope).memories.create(`Known to ${scope.agent_id ?? "all"}`);
    await page.goto(at("facts", { user_id: "ana", agent_id: "chef" }));
    await button("Erase scope").click();
    await sees("Everything of user_id=ana", "dialog");
    await page.goto(at("facts"));
    await button("Erase scope").click();
    await page.getByLabel("Everything of user_id=ana: also 1 other scope (agent_id=chef, user_id=ana)").check();
    await sees("Known to chef", "dialog");
    await confirm("Erase for good");
    expect(await memory.scopes()).toEqual(others);
  });

  test("all that an erasure takes can be read first, the turns too", async () => {
    const things = ["kayak", "piano", "tent", "loom", "kiln", "cello", "canoe", "sled", "harp", "drum"];
    const facts = [...things.map((thing) => `I own a ${thing}`), "I am allergic to peanuts"];
    const entities = [{ name: "Maya", type: "person", attributes: { occupation: "dentist" } }];
    const model = scriptedModel([{ when: "Maya", facts: ["Maya is a dentist", ...facts], entities }]);
    const { page, memory, at, button, sees, settled } = await visit({ model });
    const said = `Maya is a dentist. ${facts.join(". ")}.`;
    await memory.scope({ user_id: "ana" }).remember(said);
    await page.goto(at("entities"));
    await button(/^Erase$/, ".content").click();
    await sees(said, "dialog .turn");
    await settled();
    const listed = await page.locator("dialog .preview").first().textContent();
    for (const fact of facts) expect(listed).toContain(fact);
    await sees("Erase Maya?", "dialog");
  });

  test("a blank or unfit value is refused in plain words", async () => {
    const { page, memory, at, button, confirm, type, sees, openTab } = await visit();
    await page.goto(at("profiles"));
    async function refused(action, fields, message) {
      await button(action).click();
      for (const [label, text] of Object.entries(fields)) await type(label, text);
      await confirm("Save");
      expect(await page.getByRole("alert").textContent()).toBe(message);
      await confirm("Cancel");
    }
    await refused("Set city", { Value: "   " }, "Value must not be blank.");
    await refused("Set languages", { Value: " \n " }, "Value must not be blank.");
    await refused("Set age", { Value: "34.5" }, "Age must be a whole number.");
    await openTab("Entities");
    await refused("Set an attribute", { Entity: "Maya", Attribute: "job", Value: " " }, "Value must not be blank.");
    const long = { Entity: "M".repeat(300), Attribute: "job", Value: "dentist" };
    await refused("Set an attribute", long, "Entity can have at most 256 characters.");
    await sees("Nothing is stored here");
    expect(await memory.scopes()).toEqual([]);
  });

  test("a fact shows its dates, and a switch makes it standing", async () => {
    const { page, memory, at, link, button, confirm, type, sees, settled } = await visit();
    const ana = await addSample(memory);
    const { id } = await ana.memories.create("I rent a studio", { happenedOn: "2024-03", endsOn: "2099-08-31" });
    await page.goto(at("facts"));
    const row = page.locator("li", { hasText: "I rent a studio" });
    expect(await row.textContent()).toMatch(/happened Mar 2024.*holds until 31 Aug 2099/);
    await row.getByRole("switch").check();
    await row.locator(".badge", { hasText: "standing" }).waitFor();
    expect((await ana.context("hello")).standing).toContain("I rent a studio");
    await settled();
    await row.getByRole("switch").uncheck();
    await sees("only when it matters");
    expect((await ana.context("hello")).standing).not.toContain("I rent a studio");

    await link("I rent a studio").click();
    await button("Edit").click();
    await type("Happens on", "2024-02-30");
    await confirm("Save");
    await sees("must be a day, a month or a year", "dialog");
    await type("Happens on", "2024-02-29");
    await type("Holds until", "");
    await confirm("Save");
    const { happenedOn, endsOn } = await ana.memories.get(id);
    expect([happenedOn, endsOn]).toEqual(["2024-02-29", undefined]);
  });
}
