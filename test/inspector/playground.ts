import { expect, test } from "vitest";
import { scriptedModel } from "../../src/testing/index.ts";

export function playground(visit) {
  test("a second attempt stores no copies, the result outlasts the tab, and one erasure takes it all", async () => {
    let rule = { error: "The model is down." };
    const model = scriptedModel(() => [{ when: "kayak", ...rule }]);
    const { page, memory, at, button, confirm, sees, openTab, settled } = await visit({ model });
    const stored = async () => (await memory.scope({ user_id: "ana" }).events.list()).items.length;
    await page.goto(at("playground"));
    await page.getByLabel("Conversation").fill("User: Yes.\nAssistant: Any hobbies?\nUser: I own a kayak.\nUser: Yes.");
    await button("Show the turns").click();
    await button("Remember it").click().then(settled);
    await sees("The model is down.");
    await button("Remember it").click().then(settled);
    rule = { facts: ["I own a kayak"] };
    await button("Remember it").click();
    await sees("4 turns stored");
    expect(await stored()).toBe(4);

    await openTab("Facts");
    await openTab("Playground");
    await sees("I own a kayak", ".outcome");
    await button("Erase them").click();
    await confirm("Erase for good");
    expect(await stored()).toBe(0);
    expect(await page.locator(".content").textContent()).not.toContain("kayak");
  });

  test("pasted chats are shown as turns before they are stored, with the assistant's words as its own", async () => {
    const { page, memory, at, button, sees, texts, settled } = await visit();
    const [asked, answered] = ["Where should I live?", "I live in the cloud."];
    const part = (role, text) => ({ role, parts: [{ text }] });
    await page.goto(at("playground"));
    for (const pasted of [
      `**User:** ${asked}\n\n**Assistant:** ${answered}`,
      `You said:\n${asked}\nChatGPT said:\n${answered}`,
      `Customer: ${asked}\nAgent: ${answered}`,
      JSON.stringify([part("user", asked), part("model", answered)]),
    ]) {
      await page.getByLabel("Conversation").fill(pasted);
      await button("Show the turns").click();
      await sees("2 turns to store");
      expect(await texts(".turns .words")).toEqual([asked, answered]);
      expect(await texts(".turns option:checked")).toEqual(["user", "assistant"]);
    }
    expect(await memory.scopes()).toEqual([]);
    await page.route("**/remember", (route) => route.abort(), { times: 1 });
    await button("Remember it").click().then(settled);
    await sees("The server cannot be reached.");
    await page.getByLabel("Role of turn 1").selectOption("system");
    await button("Remember it").click();
    await sees("2 turns stored");
    const { items } = await memory.scope({ user_id: "ana" }).events.list();
    expect(items.map(({ role, text }) => `${role}: ${text}`)).toEqual([`assistant: ${answered}`, `system: ${asked}`]);
  });

  test("a context is shown in its two parts, for a request that follows other messages", async () => {
    const { page, memory, at, button } = await visit();
    const ana = memory.scope({ user_id: "ana" });
    await ana.memories.create("Use metric units.", { standing: true });
    await ana.memories.create("I own a kayak");
    await page.goto(at("playground"));
    await ana.record("The boathouse opens at nine.", { learn: false });
    await page.getByText("Ask in the middle").click();
    await page.getByLabel("Earlier messages").fill("User: Ring the boathouse.\nAssistant: Now?");
    await page.getByLabel("Query").fill("Yes, do that.");
    await button("Recall").click();
    const shown = (name) => page.getByRole("region", { name }).locator("pre").textContent();
    const { standing, recalled } = await ana.context([
      { role: "user", text: "Ring the boathouse." },
      { role: "assistant", text: "Now?" },
      { role: "user", text: "Yes, do that." },
    ]);
    expect([await shown("Standing"), await shown("Recalled")]).toEqual([standing, recalled]);
    expect(standing).toContain("Use metric units.");
    expect(recalled).toContain("I own a kayak");
    expect(await page.locator("ol.rows .words").first().textContent()).toBe("The boathouse opens at nine.");
  });
}
