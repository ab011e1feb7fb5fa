import { createReadStream, createWriteStream, statSync } from "node:fs";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import type { ImportReport, MemoryBankSource } from "../../importers/reading/types.ts";
import type { Call } from "../call.ts";
import { defineCommand } from "../command.ts";
import { flag, usageError } from "../flags.ts";
import { agentStore } from "../paths.ts";
import { counted } from "../terminal-text.ts";

const flags = {
  scope: flag.scope("Whose data it is, such as user_id=ana (default: each row's user_id)"),
  scopeKeys: flag.list("column", "The columns that make each row's scope, such as user_id,agent_id"),
  session: flag.text("id", "The session of messages that name none"),
  dateOrder: flag.choice("order", ["dmy", "mdy"], "How to read a date such as 03/04/2026"),
  timeZone: flag.text("zone", "The zone of times that name none, such as Europe/Paris (default: UTC)"),
  encoding: flag.text("name", "Instead of detecting it, such as windows-1251 or shift_jis"),
  readAs: flag.choice("syntax", ["json", "csv", "unquoted", "markdown"], "Instead of going by the first line"),
  memoryBankToken: flag.text("token", "The access token for a Memory Bank. Prefer the variable"),
  dryRun: flag.toggle("Count what would be added, and store nothing"),
  noLearn: flag.toggle("Keep the messages from every language model, now and later"),
  noWait: flag.toggle("Leave embedding and learning in the queue"),
};

export const command = defineCommand({
  args: "<source...>",
  about:
    "A source is a file, a folder, a zip, a Memory Bank's name or URL, or - for standard input. It reads the exports of ChatGPT, Claude, Slack, Telegram, WhatsApp, mem0, the MCP memory server and Ingat, the transcripts of Claude Code and Codex, Markdown memory files, and messages as JSON or CSV. Running it twice adds nothing.",
  flags,
  examples: [
    "ingat import chatgpt-export.zip MEMORY.md --scope user_id=ana",
    "ingat import messages.csv --dry-run",
    "ingat import ~/.claude/projects ~/.codex/sessions",
    "ingat import projects/shop/locations/us-central1/reasoningEngines/123",
  ],
  async run(call) {
    const { out, signal } = call;
    const { scope, scopeKeys, session, dateOrder, timeZone, encoding, readAs, dryRun, noLearn, noWait } = call.flags;
    const source = await sourceOf(call);
    if ("files" in source) await preferAgentStore(call, source.files);
    const waits = !dryRun && !noWait;
    const { memory } = await call.open({
      ifMissing: dryRun ? "empty" : "create",
      uses: waits ? ["model", "embedder"] : [],
    });
    const report = await memory.import(source, {
      ...{ scope, scopeKeys, session, dateOrder, timeZone, encoding, readAs, dryRun, signal },
      learn: !noLearn,
      redactTranscripts: call.settings.redact !== "none",
      onProblem: ({ file, line, message }) =>
        out.note(["ingat", file, line > 0 && `Line ${line}`, message].filter(Boolean).join(": ")),
      onProgress: (progress) => out.progress(progress),
    });
    for (const note of [...showSkipped(report), ...report.notes]) out.note(`ingat: ${note}`);
    const { drainQueue, exitCodeOf, showBacklog } = await import("../queue.ts");
    const left = waits ? await drainQueue(call, memory) : undefined;
    await out.result(report, [showReport(report), left && showBacklog(left)].filter(Boolean).join(" "));
    if (report.skipped.refused > 0) return 2;
    return left?.model ? exitCodeOf(left) : 0;
  },
});

async function sourceOf(call: Call<typeof flags>): Promise<MemoryBankSource | { files: string[] }> {
  const files = [];
  for (const source of call.args) {
    const file = source === "-" ? undefined : statSync(source, { throwIfNoEntry: false });
    if (!file && /^(https?:\/\/|projects\/[^/]+\/locations\/)/.test(source)) {
      if (call.args.length > 1) throw usageError("Import a Memory Bank in a command of its own.");
      return { memoryBank: source, token: call.flags.memoryBankToken };
    }
    const isPipe = source === "-" || (file && !file.isFile() && !file.isDirectory());
    files.push(isPipe ? await copyOf(call, source === "-" ? call.host.stdin : createReadStream(source)) : source);
  }
  return { files };
}

/** An import reads its source twice, which a pipe does not allow. */
async function copyOf(call: Call, piped: NodeJS.ReadableStream): Promise<string> {
  const folder = await mkdtemp(join(tmpdir(), "ingat-"));
  call.closeLater({ close: () => rm(folder, { recursive: true }) });
  const copy = join(folder, "input");
  await pipeline(piped, createWriteStream(copy), { signal: call.signal });
  return copy;
}

/** Transcripts belong where the hooks record and recall. */
async function preferAgentStore(call: Call<typeof flags>, files: string[]): Promise<void> {
  if (!call.settings.storeIsDefault || call.flags.scope) return;
  const { holdsTranscripts } = await import("../../importers/import-files.ts");
  if (!(await holdsTranscripts(files))) return;
  call.settings.store = agentStore();
  call.out.note(`ingat: Transcripts go in the store that the hooks use, ${call.settings.store}.`);
}

/** An export can hold thousands of images. */
const skippedListed = 20;

function showSkipped({ files }: ImportReport): string[] {
  const lines = files?.skipped.map(({ file, reason }) => `Skipped ${file}. ${reason}`) ?? [];
  const more = lines.length - skippedListed;
  return more > 0
    ? [...lines.slice(0, skippedListed), `Skipped ${counted(more, "more file")}. --json lists them all.`]
    : lines;
}

function showReport({ dryRun, added, skipped, files }: ImportReport): string {
  const counts = Object.entries(added)
    .filter(([, count]) => count > 0)
    .map(([plural, count]) => counted(count, plural.replace(/ies$/, "y").replace(/s$/, ""), plural));
  const reasons = { existing: "already there", erased: "erased earlier", expired: "expired", refused: "refused" };
  const left = Object.entries(reasons).flatMap(([key, reason]) => {
    const count = skipped[key as keyof typeof reasons];
    return count > 0 ? `${count.toLocaleString("en")} ${reason}` : [];
  });
  const from = files && files.read.length > 1 ? ` from ${counted(files.read.length, "file")}` : "";
  const leftOut = left.length > 0 ? ` Left out: ${left.join(", ")}.` : "";
  return `${dryRun ? "Would add" : "Added"} ${counts.join(", ") || "nothing"}${from}.${leftOut}`;
}
