import { expect, onTestFinished } from "vitest";
import { startSite } from "./browser.ts";

/** A new server for the page. The test fails on a script error, a breach of the policy or a request to anywhere else. */
export async function visitWith(page, serverOptions, { viewport = { width: 1280, height: 720 } } = {}) {
  const site = await startSite(serverOptions);
  await page.setViewportSize(viewport);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => request.url().startsWith(site.url) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.removeAllListeners();
    await page.unrouteAll({ behavior: "ignoreErrors" });
    await page.evaluate(() => location.origin === "null" || sessionStorage.clear());
    await page.goto("about:blank");
    await site.close();
    expect(faults).toEqual([]);
  });
  const named =
    (role) =>
    (name, within = "body") =>
      page.locator(within).getByRole(role, { name }).first();
  const [link, button] = [named("link"), named("button")];
  const settled = () => page.waitForFunction(() => !document.querySelector("[aria-busy]"));
  return {
    ...site,
    page,
    link,
    button,
    settled,
    /** Presses a dialog's button, and waits for what follows. */
    confirm: (name) => button(name, "dialog").click().then(settled),
    type: (label, text) => page.locator("dialog").getByLabel(label).first().fill(text),
    /** Waits until the text is there. */
    sees: (text, within = "body") => page.locator(within).getByText(text).first().waitFor(),
    texts: (selector) => page.locator(selector).allTextContents(),
    async search(label, words) {
      await page.getByLabel(label).fill(words);
      const answered = page.waitForResponse(/\/(search|entities\.list)$/);
      await page.keyboard.press("Enter");
      await answered.then(settled);
    },
    async enterKey(key) {
      await page.getByLabel("API key").fill(key);
      await page.keyboard.press("Enter");
    },
    async openTab(name) {
      await link(name, ".tabs").click();
      await page.locator(".tabs [aria-current]", { hasText: name }).waitFor();
      await settled();
    },
  };
}
