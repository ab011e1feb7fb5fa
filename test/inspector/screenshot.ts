// Takes docs/inspector.png: INGAT_TEST_CHROMIUM=/path/to/chromium npx tsx test/inspector/screenshot.ts
import { fileURLToPath } from "node:url";
import { launch, startSite } from "./browser.ts";
import { addSample } from "./sample.ts";

const site = await startSite();
await addSample(site.memory);
const browser = await launch(process.env.INGAT_TEST_CHROMIUM);
const page = await browser.newPage({ viewport: { width: 1360, height: 945 }, deviceScaleFactor: 1.5 });
await page.goto(site.at("profiles"));
await page.getByRole("link", { name: "city" }).click();
await page.locator("mark").nth(2).waitFor();
await page.screenshot({ path: fileURLToPath(new URL("../../docs/inspector.png", import.meta.url)) });
await browser.close();
await site.close();
