import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { drainQueue, exitCodeOf, showBacklog } from "../queue.ts";
import { openService, serviceFlags } from "../service.ts";
import { deliverChanges, webhookFlags } from "./serve.ts";

export const command = defineCommand({
  about: "It learns, embeds and maintains every bank until it is stopped.",
  flags: {
    once: flag.toggle("Run one bank's queue until nothing can run now, then exit"),
    healthPort: flag.count("Answer /livez and /healthz on this port; 0 takes a free one", 65_535),
    healthHost: flag.text("address", "The address of that port (default: 127.0.0.1)"),
    ...webhookFlags,
    ...serviceFlags,
  },
  examples: ["ingat worker --store postgres://ingat@db/ingat", "ingat worker --once --model local"],
  async run(call) {
    if (call.flags.once) {
      const { memory } = await call.open({ ifMissing: "refuse", uses: ["model", "embedder"] });
      const left = await drainQueue(call, memory);
      await call.out.result({ pending: left.pending, failed: left.failed }, showBacklog(left));
      return exitCodeOf(left);
    }
    const { runtime, log } = await openService(call, true);
    await deliverChanges(call, runtime);
    const { healthHost: host, healthPort: port } = call.flags;
    if (port !== undefined) {
      const { startHealthServer } = await import("../../server/start.ts");
      const { url } = call.closeLater(await startHealthServer(runtime, { host, port }));
      log.info({ url }, "answering probes");
    }
    const model = runtime.engine.model?.id;
    if (model) log.info({ model }, "working");
    else log.warn("working with no language model, so events wait in the queue");
    return call.untilStopped();
  },
});
