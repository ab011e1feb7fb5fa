import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { createKey } from "../../src/server/keys.ts";
import { needs } from "../support/needs.ts";
import { basics } from "./basics.ts";
import { launch, startSite } from "./browser.ts";
import { correcting } from "./correcting.ts";
import { entities } from "./entities.ts";
import { finding } from "./finding.ts";
import { playground } from "./playground.ts";
import { queue } from "./queue.ts";
import { visitWith } from "./visit.ts";

const chromium = needs("INGAT_TEST_CHROMIUM", "Set it to the path of Chromium or Chrome.");

// The suites are declared from this one file so that they share a browser and its tab, which are slow to start.
describe.skipIf(!chromium)("the inspector in Chromium", () => {
  let browser: Browser;
  let page: Page;
  beforeAll(async () => {
    browser = await launch(chromium);
    page = await browser.newPage({ timezoneId: "UTC" });
  });
  afterAll(() => browser.close());

  for (const [name, suite] of Object.entries({ basics, correcting, entities, finding, playground, queue }))
    describe(name, () => suite((site, screen) => visitWith(page, site, screen)));
});

test("the page and its files come with a strict policy, and no other file is served", async () => {
  const { url, store, close } = await startSite();
  onTestFinished(close);
  await createKey(store);
  for (const path of ["/", "/inspector", "/inspector/views/queue.js"]) {
    const { status, headers } = await fetch(url + path);
    expect(status).toBe(200);
    expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; script-src 'self';/);
  }
  expect((await fetch(`${url}/inspector/..%2Fpackage.json`)).status).toBe(404);
});
