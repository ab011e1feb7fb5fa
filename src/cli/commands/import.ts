import { createReadStream, createWriteStream, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { ImportReport, ImportSource } from "../../importers/types.ts";
import type { Call } from "../call.ts";
import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { counted } from "../terminal-text.ts";

const flags = {
  scope: flag.scope("Whose data it is, such as user_id=ana (default: each row's user_id)"),
  scopeKeys: flag.list("column", "The columns that make each row's scope, such as user_id,agent_id"),
  session: flag.text("id", "The session of messages that name none"),
  dateOrder: flag.choice("order", ["dmy", "mdy"], "How to read a date such as 03/04/2026"),
  encoding: flag.text("name", "Instead of detecting it, such as windows-1251 or shift_jis"),
  readAs: flag.choice("syntax", ["json", "csv", "unquoted"], "Instead of going by the first line"),
  memoryBankToken: flag.text("token", "The access token for a Memory Bank. Prefer the variable"),
  dryRun: flag.toggle("Count what would be added, and store nothing"),
  noLearn: flag.toggle("Keep the messages from every language model, now and later"),
  noWait: flag.toggle("Leave embedding and learning in the queue"),
};

export const command = defineCommand({
  args: "<source>",
  about:
    "It reads OpenAI-style messages, ChatGPT's conversations.json, mem0's memories, CSV, TSV, an export, or a Memory Bank by its name or URL. - reads standard input. Running it twice adds nothing.",
  flags,
  examples: [
    "ingat import conversations.json --scope user_id=ana",
    "ingat import messages.csv --dry-run",
    "ingat import projects/shop/locations/us-central1/reasoningEngines/123",
  ],
  async run(call) {
    const { out, signal } = call;
    const { scope, scopeKeys, session, dateOrder, encoding, readAs, dryRun, noLearn, noWait } = call.flags;
    const source = await sourceOf(call);
    const waits = !dryRun && !noWait;
    const { memory } = await call.open({
      ifMissing: dryRun ? "empty" : "create",
      uses: waits ? ["model", "embedder"] : [],
    });
    const report = await memory.import(source, {
      scope,
      scopeKeys,
      session,
      dateOrder,
      encoding,
      readAs,
      dryRun,
      learn: !noLearn,
      signal,
      onProblem: ({ line, message }) => out.note(`ingat: Line ${line}: ${message}`),
      onProgress: (progress) => out.progress(progress),
    });
    for (const note of report.notes) out.note(`ingat: ${note}`);
    const { drainQueue, exitCodeOf, showBacklog } = await import("../queue.ts");
    const left = waits ? await drainQueue(call, memory) : undefined;
    await out.result(report, [showReport(report), left && showBacklog(left)].filter(Boolean).join(" "));
    if (report.skipped.refused > 0) return 2;
    return left?.model ? exitCodeOf(left) : 0;
  },
});

async function sourceOf(call: Call<typeof flags>): Promise<ImportSource> {
  const [source = ""] = call.args;
  const file = source === "-" ? undefined : statSync(source, { throwIfNoEntry: false });
  if (!file && /^(https?:\/\/|projects\/[^/]+\/locations\/)/.test(source))
    return { memoryBank: source, token: call.flags.memoryBankToken };
  if (source !== "-" && (!file || file.isFile() || file.isDirectory())) return source;

  // An import reads its source twice, which a pipe does not allow.
  const folder = await mkdtemp(join(tmpdir(), "ingat-"));
  call.closeLater({ close: () => rm(folder, { recursive: true }) });
  const copy = join(folder, "input");
  const piped = source === "-" ? call.host.stdin : createReadStream(source);
  await pipeline(piped, createWriteStream(copy), { signal: call.signal });
  return copy;
}

function showReport({ dryRun, added, skipped }: ImportReport): string {
  const counts = Object.entries(added)
    .filter(([, count]) => count > 0)
    .map(([plural, count]) => counted(count, plural.replace(/ies$/, "y").replace(/s$/, ""), plural));
  const reasons = { existing: "already there", erased: "erased earlier", expired: "expired", refused: "refused" };
  const left = Object.entries(reasons).flatMap(([key, reason]) => {
    const count = skipped[key as keyof typeof reasons];
    return count > 0 ? `${count.toLocaleString("en")} ${reason}` : [];
  });
  const leftOut = left.length > 0 ? ` Left out: ${left.join(", ")}.` : "";
  return `${dryRun ? "Would add" : "Added"} ${counts.join(", ") || "nothing"}.${leftOut}`;
}
