import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";

export const command = defineCommand({
  about: "It redacts secrets unless given --redact none.",
  flags: {
    scope: flag.scope(),
    alsoRead: flag.scopes("Another scope to read as well. Repeat it for more"),
    readOnly: flag.toggle("Offer no tool that writes"),
  },
  examples: ["ingat mcp --scope user_id=ana", "ingat mcp --scope repo=shop --also-read user_id=ana"],
  async run(call) {
    const scope = call.scope();
    const { alsoRead, readOnly } = call.flags;
    const { serveMcpOnStdio } = await import("../../mcp/stdio.ts");
    call.settings.redact ??= "secrets";
    const server = call.closeLater(
      serveMcpOnStdio({
        open: async () => (await call.open({ ifMissing: "create", uses: ["model", "embedder"], worker: true })).memory,
        scope,
        alsoRead,
        readOnly,
        onError: (error) => call.out.note(`ingat: ${error.message}`),
      }),
    );
    await call.untilStopped(server.done);
  },
});
