import { expect, test } from "vitest";
import { createKey } from "../../src/server/keys.ts";
import { manualClock } from "../../src/testing/index.ts";

const day = 86_400_000;

export function finding(visit) {
  test("a search of events lists only those with its words, all of them, and says when it is cut", async () => {
    const { page, memory, at, button, sees, texts, search, settled } = await visit();
    const turns = Array.from({ length: 1001 }, (_, index) => `Note ${index} about ${index < 60 ? "kayaks" : "tea"}.`);
    await memory.scope({ user_id: "ana" }).record(turns, { learn: false });
    await page.goto(at("events"));
    await search("Search events", "zeppelin");
    await sees("No event matches that");
    await search("Search events", "kayak");
    await button("Show more").click().then(settled);
    expect((await texts(".content li .words")).sort()).toEqual(turns.slice(0, 60).sort());
    await sees("60 matches.");
    await search("Search events", "note");
    await sees("These are the best 1,000 matches.");
  });

  test("the turns of ended sessions are listed as archived, and each opens its session at itself", async () => {
    const { page, memory, at, link, sees, texts, search } = await visit();
    const session = memory.scope({ user_id: "ana" }).session("trip");
    const turns = Array.from({ length: 70 }, (_, index) => (index === 60 ? "I lost my passport." : `Turn ${index}.`));
    await session.append(turns, { state: { cart: { items: [{ sku: "A1", tags: ["red"] }], total: 5 } } });
    await session.end({ wait: true });
    await page.goto(at("events"));
    await sees("Turn 69.");
    await search("Search events", "passport");
    expect(await texts(".content li .badge")).toEqual(["archived"]);
    await link("trip").click();
    await sees("I lost my passport.", ".detail .turn[aria-current]");
    expect((await texts(".detail .turn .words"))[0]).toBe("Turn 58.");

    // Its state keeps its nesting: cart > items > 1 > sku.
    expect(await texts(".detail dl dl dl dl dt")).toEqual(["sku", "tags"]);
  });

  test("a scope is found by any part of a value", async () => {
    const { page, memory, url, texts, link } = await visit();
    for (const scope of [{ user_id: "Élodie@example.com" }, { user_id: "budi", repo: "melody" }, { user_id: "eko" }])
      await memory.scope(scope).record("Hello.", { learn: false });
    await page.goto(url);
    const finder = page.getByRole("searchbox", { name: "Scopes" });
    const found = async () => (await texts("nav[aria-label=Scopes] li")).map((text) => text.trim());
    await finder.fill("ELOD");
    await expect.poll(found, { timeout: 30_000 }).toEqual(["repo melody user_id budi", "user_id Élodie@example.com"]);
    await finder.fill("user_id=ek");
    await expect.poll(found, { timeout: 30_000 }).toEqual(["user_id eko"]);
    await link("Open user_id=ek").waitFor();
  });

  test("facts and the archive are searched, and a save keeps a list's pages and its search", async () => {
    const clock = manualClock("2026-06-01T00:00:00Z");
    const { page, memory, at, link, button, confirm, type, sees, texts, search, openTab, settled } = await visit({
      clock,
    });
    const ana = memory.scope({ user_id: "ana" });
    for (const text of ["I had a red bicycle", "I had a piano"]) await ana.memories.create(text);
    await ana.record(["I sold the bicycle.", "It rained."], { learn: false });
    clock.advance(400 * day);
    await memory.maintain();
    for (const text of ["I want a blue bicycle", "I want a loom"])
      await ana.memories.delete((await ana.memories.create(text)).id);
    await ana.memories.create("I ride a green bicycle");
    for (let index = 0; index < 55; index++) await ana.memories.create(`I like tea number ${index}`);

    await page.goto(at("facts"));
    await button("Show more").click();
    await link("green bicycle").click();
    async function reword(text) {
      await button("Edit").click();
      await type("Text", text);
      await confirm("Save");
      await sees(text, ".content");
    }
    await reword("I ride a black bicycle");
    expect(await texts(".content li")).toHaveLength(56);
    await search("Search facts", "bicycles");
    await link("black bicycle").click().then(settled);
    await reword("I ride a white bicycle");
    expect(await texts(".content li .words")).toEqual(["I ride a white bicycle"]);

    await openTab("Archive");
    await search("Search the archive", "bicycle");
    const expected = ["I had a red bicycle", "I want a blue bicycle", "I sold the bicycle."];
    expect(await texts(".content li .words")).toEqual(expected);
  });

  test("the date is in the address, and an expired revision hides only its own field", async () => {
    const clock = manualClock("2026-01-01T00:00:00Z");
    const { page, memory, at, button, sees, texts } = await visit({ clock });
    const ana = memory.scope({ user_id: "ana" });
    await ana.setProfile("user-profile", { city: "Paris" }, { revisionTtl: "1d" });
    await ana.setProfile("user-profile", { diet: "vegan" });
    clock.advance(30 * day);
    await ana.setProfile("user-profile", { city: "Lyon", diet: "halal" });
    await page.goto(at("profiles"));
    await page.getByLabel("As of").fill("2026-01-15");
    await sees("vegan");
    await page.reload();
    await sees("vegan");
    expect(await page.getByLabel("As of").inputValue()).toBe("2026-01-15");
    expect(await texts("a.row")).toEqual(["cityIts history has expired", "dietvegan"]);
    await button("Now").click();
    await sees("halal");
  });

  test("a key that is limited to a bank reaches it from another bank's address", async () => {
    const { page, memory, store, url, link, enterKey } = await visit();
    await (await memory.banks.open("shop")).scope({ user_id: "eko" }).record("Hello.", { learn: false });
    await page.goto(`${url}/#bank=default`);
    await enterKey((await createKey(store, { bank: "shop" })).key);
    await link("user_id eko").waitFor();
    expect(await page.getByLabel("Bank").inputValue()).toBe("shop");
  });
}
