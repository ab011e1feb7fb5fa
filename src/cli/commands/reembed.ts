import type { EmbedderRuntime, Progress } from "../../core/contracts.ts";
import { defineCommand } from "../command.ts";
import { usageError } from "../flags.ts";
import { counted } from "../terminal-text.ts";

export const command = defineCommand({
  about: "Name the new one as for any command. Search works throughout, and a run that is stopped resumes.",
  examples: [
    "ingat reembed --embedder-url http://localhost:11434/v1 --embedder-name nomic-embed-text",
    "ingat reembed --embedder local",
  ],
  async run(call) {
    const { settings, out, signal } = call;
    // With the default, a forgotten flag would undo a move to another embedder.
    if (!settings.embedder) throw usageError("Name the embedder: --embedder local, or --embedder-url and its name.");
    const { resolveEmbedder } = await import("../../models/index.ts");
    const { reembed } = await import("../../engine/search/reembed.ts");
    const onProgress = (progress: Progress) => out.progress(progress);
    const embedder = call.closeLater(resolveEmbedder(settings.embedder, { onProgress }) as EmbedderRuntime);
    const result = await reembed({ store: await call.openStore("refuse"), embedder, onProgress, signal });
    await out.result(
      result,
      `Embedded ${counted(result.embedded, "entry", "entries")}. The store now uses ${result.embedder}.`,
      result.refused > 0 && `The embedder refused ${counted(result.refused, "text")}, which keywords still find.`,
    );
  },
});
