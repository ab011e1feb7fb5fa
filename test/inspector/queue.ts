import { expect, test } from "vitest";
import { createKey } from "../../src/server/keys.ts";
import { listen } from "../models/loopback.ts";

export function queue(visit) {
  test("an outage shows by itself, in the provider's words, to a key of a wider scope, and all is retried", async () => {
    const said = "The server is overloaded, please try again later";
    const origin = await listen((_, response) => {
      response.writeHead(503, { "content-type": "application/json", "retry-after": "600" });
      response.end(JSON.stringify({ error: { message: said } }));
    });
    const model = { url: `${origin}/v1`, name: "big-model", contextTokens: 32_000 };
    const { page, memory, store, url, button, sees, texts, enterKey } = await visit({ model });
    const { key } = await createKey(store, { scope: { user_id: "ana" } });
    await page.goto(`${url}/#page=queue`);
    await enterKey(key);
    await sees("The queue is empty.");

    await memory.scope({ user_id: "ana", agent_id: "chef" }).record("Please try the soup again later.");
    await memory.settle();
    await memory.scope({ user_id: "budi" }).record("I own a kayak.");
    await sees(said);
    expect(await texts(".content li a")).toEqual(["agent_id=chef, user_id=ana"]);
    await button("Retry all").click();
    await sees("Resumed 1 job.");
    expect((await memory.status()).jobs.map(({ state }) => state)).toEqual(["waiting", "waiting"]);
  });
}
