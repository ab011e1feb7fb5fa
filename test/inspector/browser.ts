import { chromium } from "playwright-core";
import { Banks } from "../../src/api/handles/memory.ts";
import { openRuntime } from "../../src/api/open.ts";
import { startServer } from "../../src/server/start.ts";
import { hashEmbedder } from "../../src/testing/index.ts";
import { profiles, sampleModel } from "./sample.ts";

/** Playwright's own flags already stop background networking, updates and sync. */
export const launch = (executablePath) =>
  chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });

/** A real server on a store in memory. */
export async function startSite({ schemas = profiles, ...options } = {}) {
  const defaults = { store: ":memory:", model: sampleModel(), embedder: hashEmbedder(), worker: false, onError() {} };
  const runtime = await openRuntime({ ...defaults, ...options });
  const memory = await new Banks(runtime, "default").open("default", { profiles: schemas });
  const server = await startServer(runtime, { port: 0, graceMs: 0 });
  return {
    memory,
    store: runtime.engine.store,
    url: server.url,
    at: (tab, scope = { user_id: "ana" }) =>
      `${server.url}/#${new URLSearchParams({ scope: JSON.stringify(scope), tab })}`,
    close: () => server.close().then(runtime.close),
  };
}
