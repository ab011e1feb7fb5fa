import type { Runtime } from "../../api/open.ts";
import type { Call } from "../call.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { openService, serviceFlags } from "../service.ts";

export const webhookFlags = {
  webhookUrl: flag.onlyText("url", "Post each change of memory to this address"),
  webhookSecret: flag.text("secret", "What signs those posts. Prefer the variable, which other users cannot see"),
};

/** Delivers until the command ends, if it was given an address. */
export async function deliverChanges(call: Call<typeof webhookFlags>, { engine }: Runtime): Promise<void> {
  const { webhookUrl: url, webhookSecret: secret } = call.flags;
  if (url === undefined) return;
  const { startWebhook } = await import("../../server/webhook.ts");
  call.closeLater(startWebhook(engine, { url, secret }));
}

export const command = defineCommand({
  about: "It also runs queued work. Any address but a loopback one needs keys.",
  flags: {
    host: flag.text("address", "The address to listen on (default: 127.0.0.1)"),
    port: flag.count("The port; 0 takes a free one (default: 7464)", 65_535),
    open: flag.toggle("Open the inspector in a browser"),
    allowedHosts: flag.list("names", "Host names to answer to, besides localhost"),
    allowedOrigins: flag.list("origins", "Web pages that may call the server"),
    rateLimit: flag.count("Requests a minute for each key; 0 sets no limit"),
    noWorker: flag.toggle("Leave queued work to `ingat worker`"),
    ...webhookFlags,
    ...serviceFlags,
  },
  examples: [
    "ingat serve --open",
    "ingat serve --model-url http://localhost:11434/v1 --model-name qwen3:8b",
    "ingat serve --store postgres://ingat@db/ingat --host 0.0.0.0",
  ],
  async run(call) {
    const { host, port, open, allowedHosts, allowedOrigins, rateLimit, noWorker } = call.flags;
    const { startServer } = await import("../../server/start.ts");
    const { runtime, log } = await openService(call, !noWorker);
    await deliverChanges(call, runtime);
    const { url } = call.closeLater(
      await startServer(runtime, { host, port, allowedHosts, allowedOrigins, rateLimit, log }),
    );
    // One line, so that a program that started the server can read it. Nobody need be reading.
    const line = call.out.json ? JSON.stringify({ url }) : `Ingat is listening on ${url}`;
    await call.out.write(`${line}\n`).catch(() => {});
    if (open) (await import("../browser.ts")).openBrowser(url);
    await call.untilStopped();
  },
});
