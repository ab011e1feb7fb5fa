import { expect, test } from "vitest";
import { createKey, revokeKey } from "../../src/server/keys.ts";
import { manualClock } from "../../src/testing/index.ts";
import { addSample } from "./sample.ts";

const tabs = ["Profiles", "Facts", "Entities", "Procedures", "Sessions", "Events", "Archive", "Playground"];

export function basics(visit) {
  test("a field's timeline quotes the conversation, and can be rolled back, edited and read as of a date", async () => {
    const { page, memory, url, link, button, confirm, sees } = await visit();
    const ana = await addSample(memory);
    await page.goto(url);
    await link(/^user_id ana$/).click();
    await link("city").click();
    await page.locator("mark").nth(2).waitFor();
    const quotes = ["I moved to Lyon last week", "I've settled in Paris", "I live in Bandung"];
    expect(await page.locator(".timeline mark").allTextContents()).toEqual(quotes);
    await sees("Shall I book the usual place", ".timeline");

    await button("Roll back").click();
    await sees("Paris", ".content");
    expect((await ana.profile("user-profile")).city).toBe("Paris");
    await link("I moved to Lyon", ".detail .notice").waitFor();

    await button("Edit").click();
    await page.getByLabel("Value").fill("Nice");
    await confirm("Save");
    await sees("Nice", ".content");
    await button("Set age").click();
    await page.getByLabel("Value").fill("34.5");
    await confirm("Save");
    await page.getByRole("alert").waitFor();
    await page.getByLabel("Value").fill("34");
    await confirm("Save");
    await sees("34", ".content");
    expect(await ana.profile("user-profile")).toMatchObject({ city: "Nice", age: 34 });

    await page.getByLabel("As of").fill("2025-02-03");
    await sees("Bandung", ".content");
    await link("Open the conversation").click();
    await sees("For how many?", ".detail");
  });

  test("an erasure shows what it takes along, and takes nothing until confirmed", async () => {
    const { page, memory, at, button, confirm, sees } = await visit();
    const ana = await addSample(memory);
    await page.goto(at("events"));
    const erase = page.locator("li", { hasText: "moved to Lyon" }).getByRole("button", { name: "Erase" });
    await erase.click();
    await sees(/1 event, 1 memory and \d+ revisions/, "dialog");
    await sees("I moved to Lyon", "dialog");
    await sees("city: Lyon", "dialog");
    await page.keyboard.press("Enter");
    await page.locator("dialog").waitFor({ state: "detached" });
    expect((await ana.profile("user-profile")).city).toBe("Lyon");
    await erase.click();
    await confirm("Erase for good");
    await sees("Erased 1 event");
    expect((await ana.profile("user-profile")).city).toBe("Paris");
    await button("Erase scope").click();
    await confirm("Erase for good");
    await sees("Whose memory?");
    expect(await memory.scopes()).not.toContainEqual({ user_id: "ana" });
  });

  test("entities, procedures and sessions are shown, and the archive restores", async () => {
    const clock = manualClock("2026-06-01T00:00:00Z");
    const { page, memory, at, link, sees, openTab } = await visit({ clock });
    const ana = await addSample(memory);
    await page.goto(at("entities"));
    await link("dentist").click();
    await sees("My sister Maya", ".detail");
    await openTab("Procedures");
    await sees("Ask the kitchen about peanuts");
    await openTab("Sessions");
    await link("new-job").click();
    await sees("How did the move go?", ".detail");

    clock.advance(400 * 86_400_000);
    await memory.maintain();
    await openTab("Archive");
    await page.locator("li", { hasText: "I am allergic" }).first().getByRole("button", { name: "Restore" }).click();
    await sees("Restored.");
    const { items } = await ana.memories.list({ kinds: ["fact"], state: "active" });
    expect(items.map(({ text }) => text)).toEqual(["I am allergic to peanuts"]);
  });

  test("the playground shows what was learned and rejected, why hits ranked, and the exact context", async () => {
    const { page, memory, url, link, button, sees } = await visit();
    await page.goto(url);
    await sees("Nothing is remembered yet");
    await link("Open the playground").click();
    await page.getByLabel("Conversation").fill("Assistant: Any hobbies?\nUser: I own a kayak.\nIt is red.");
    await button("Show the turns").click();
    await button("Remember it").click();
    await sees("2 turns stored");
    await page.locator("li", { hasText: "created" }).getByText("I own a kayak").first().waitFor();
    await page.locator("li", { hasText: "rejected" }).getByText("yacht named").first().waitFor();
    await page.getByLabel("Query").fill("kayak");
    await button("Recall").click();
    await sees("keyword", ".reasons");
    const { recalled, tokens } = await memory.scope({ user_id: "playground" }).context("kayak");
    expect(await page.locator("pre.context").textContent()).toBe(recalled);
    await sees(`${tokens} of 1,000 tokens`);
  });

  test("with no model and no schema, it records, searches, and takes facts and a schema", async () => {
    const { page, memory, at, button, confirm, sees, openTab } = await visit({
      model: false,
      embedder: false,
      schemas: {},
    });
    await page.goto(at("playground"));
    await page.getByLabel("Conversation").fill('[{"role":"user","content":[{"type":"text","text":"I own a kayak"}]}]');
    await button("Show the turns").click();
    await button("Remember it").click();
    await sees("no language model");
    await openTab("Events");
    await page.getByLabel("Search events").fill("canoe paddle");
    await page.keyboard.press("Enter");
    await sees("No event matches");
    await page.getByLabel("Search events").fill("kayaks");
    await page.keyboard.press("Enter");
    await sees("I own a kayak");
    await openTab("Facts");
    await button("Add a fact").click();
    await page.getByLabel("Text", { exact: true }).fill("The kayak is red");
    await confirm("Save");
    await sees("The kayak is red", ".content");
    await openTab("Profiles");
    await button("Add a schema").click();
    await confirm("Save");
    await sees("0 of 3 known");
    expect(Object.keys((await memory.config()).profiles)).toEqual(["user-profile"]);
  });

  test("the queue shows a failure's reason and retries it, for the bank that is chosen", async () => {
    const { page, memory, url, link, button, sees } = await visit();
    const shop = await memory.banks.open("shop");
    await shop.scope({ user_id: "eko" }).record("Please refuse this.");
    await shop.settle();
    const [{ error }] = (await shop.status()).jobs;
    await page.goto(url);
    await page.getByLabel("Bank").selectOption("shop");
    await sees("eko", ".side");
    await link("Queue").click();
    await sees(error.message);
    await button("Retry").click();
    await sees("Resumed 1 job.");
    expect((await shop.status()).jobs[0].attempts).toBe(0);
  });

  test("it asks for a key, keeps to that key's limits, and asks again once the key is revoked", async () => {
    const { page, memory, store, url, link, sees } = await visit();
    await (await memory.banks.open("shop")).scope({ user_id: "ana" }).record("I own a kayak");
    const { id, key } = await createKey(store, { bank: "shop", scope: { user_id: "ana" }, readOnly: true });
    await page.goto(url);
    async function enter(text) {
      await page.getByLabel("API key").fill(text);
      await page.keyboard.press("Enter");
    }
    await enter("wrong");
    await sees("did not accept");
    await enter(key);
    await link("user_id ana").click();
    await sees("I own a kayak");
    expect(await page.getByRole("button", { name: "Erase" }).count()).toBe(0);
    expect(page.url()).not.toContain(key);
    await revokeKey(store, id);
    await link("Facts").click();
    await sees("This server needs a key");
  });

  test("stored markup stays text everywhere, and nothing overflows a phone", async () => {
    const markup = `<img src=x onerror="throw 1"><b>${"bold".repeat(30)}</b>`;
    const phone = { viewport: { width: 360, height: 700 } };
    const { page, memory, url, link, button, sees, openTab } = await visit({}, phone);
    const scoped = memory.scope({ [markup]: markup });
    await scoped.record({ text: markup, speaker: markup, session: markup, payload: { markup } });
    await scoped.setProfile("user-profile", { city: markup, languages: [markup] });
    await scoped.memories.create(markup, { topics: [markup] });
    await scoped.entities.set(markup, { attributes: { [markup]: markup } });
    await scoped.procedures.create({ name: markup, when: markup, steps: [markup] });
    async function check(place) {
      await sees(markup, place);
      expect(await page.locator("b, img[src=x]").count()).toBe(0);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    }
    await page.goto(url);
    await button("Browse").click();
    await link(markup).click();
    for (const tab of tabs.slice(0, 6)) await openTab(tab).then(() => check(".content"));
    await openTab("Playground");
    await page.getByLabel("Query").fill("img onerror");
    await button("Recall").click();
    await check(".content");
    await openTab("Profiles");
    await link("city").click();
    await check(".detail");
    await button("Erase scope").click();
    await check("dialog");
  });

  test("it works by keyboard alone, and focus comes back from a timeline", async () => {
    const { page, memory, url, sees } = await visit();
    const ana = await addSample(memory);
    const focused = () => page.evaluate(() => document.activeElement.textContent.trim());
    async function press(label) {
      for (let stops = 0; !label.test(await focused()); stops++) {
        expect(stops).toBeLessThan(50);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    }
    await page.goto(url);
    await sees("budi", ".side");
    await press(/^user_id ana$/);
    await sees("Lyon");
    await press(/^cityLyon/);
    await sees("Bandung", ".detail");
    await page.keyboard.press("Escape");
    await page.locator(".detail").waitFor({ state: "hidden" });
    await page.keyboard.press("Enter");
    await sees("Bandung", ".detail");
    await press(/^Edit$/);
    await page.locator("dialog").waitFor();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("Nice");
    await press(/^Save$/);
    await sees("Nice", ".content");
    await page.locator(".detail:focus").waitFor();
    expect((await ana.profile("user-profile")).city).toBe("Nice");
  });

  test("it follows the system into the dark", async () => {
    const { page, url, sees } = await visit();
    await page.goto(url);
    await sees("Nothing is remembered yet");
    async function lightness(colorScheme) {
      await page.emulateMedia({ colorScheme });
      const { color, backgroundColor } = await page.evaluate(() => ({ ...getComputedStyle(document.body) }));
      return [color, backgroundColor].map((rgb) => (Number(/\d+/.exec(rgb)[0]) > 128 ? "light" : "dark"));
    }
    expect(await lightness("light")).toEqual(["dark", "light"]);
    expect(await lightness("dark")).toEqual(["light", "dark"]);
  });

  test("a large scope is read a page at a time, and a failed page can be tried again", async () => {
    const { page, memory, at, button, sees } = await visit({ embedder: false });
    const events = Array.from({ length: 1000 }, (_, index) => `Turn ${index}.`);
    await memory.scope({ user_id: "ana" }).record(events, { learn: false });
    await page.route("**/events.list", (route) => route.abort(), { times: 1 });
    await page.goto(at("events"));
    await sees("The server cannot be reached.");
    await button("Try again").click();
    await sees("Turn 999.");
    expect(await page.locator(".content li").count()).toBe(50);
    await button("Show more").click();
    await sees("Turn 900.");
    expect(await page.locator(".content li .words").allTextContents()).toEqual(events.slice(900).reverse());
  });
}
