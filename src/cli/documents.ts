import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { asIngatError } from "../core/errors.ts";
import { type DocumentInput, formatOf } from "../knowledge/document.ts";
import type { Call } from "./call.ts";
import { usageError } from "./flags.ts";
import { readPipedFile, readTextFile } from "./input.ts";
import { counted } from "./terminal-text.ts";

/** Hidden files and installed packages are nobody's documents. */
async function filesUnder(folder: string): Promise<string[]> {
  const files: string[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    if (entry.name.startsWith(".") || entry.name === "node_modules") continue;
    const path = join(folder, entry.name);
    if (entry.isDirectory()) files.push(...(await filesUnder(path)));
    else if (formatOf(path) !== "text" || /\.txt$/i.test(path)) files.push(path);
  }
  return files.sort();
}

async function listFiles(paths: string[]): Promise<string[]> {
  const files = [];
  for (const path of paths) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
    files.push(...(isFolder ? await filesUnder(path) : [path]));
  }
  if (files.length === 0) throw usageError(`There is no Markdown, HTML or text file in ${paths.join(", ")}.`);
  return [...new Set(files)];
}

async function readDocument(call: Call, path: string): Promise<string> {
  const text = path === "-" ? await readPipedFile(call) : await readTextFile(path);
  if (text.trim() === "") throw usageError("It is empty.");
  // Any bytes decode as Windows-1252, so a PDF or an office file would be stored as noise.
  if (text.startsWith("%PDF-") || text.includes("\0"))
    throw usageError("This is not text. Convert it to text, Markdown or HTML first.");
  return text;
}

/** A file that cannot be added is reported and does not stop the others. Resolves to the exit code. */
export async function addDocuments(
  call: Call,
  collection: string,
  { id, format, metadata }: Partial<DocumentInput>,
): Promise<number> {
  const { out, signal } = call;
  const files = await listFiles(call.args);
  if (id && files.length > 1) throw usageError(`--id names one document, and ${files.length} were given.`);
  if (!id && files.includes("-")) throw usageError("A document on standard input needs --id.");
  const { memory } = await call.open({ ifMissing: "create", uses: ["embedder"] });
  const added = [];
  for (const [done, path] of files.entries()) {
    out.progress({ task: "Adding documents", done, total: files.length, unit: "items" });
    try {
      const document = {
        id: id ?? relative(".", path).replaceAll(sep, "/"),
        text: await readDocument(call, path),
        format: format ?? (path === "-" ? undefined : formatOf(path)),
        metadata,
      };
      added.push(...(await memory.knowledge.add(collection, document, { signal })));
    } catch (thrown) {
      const error = asIngatError(thrown);
      if (!["invalid_input", "too_large", "not_found"].includes(error.code)) throw error;
      out.note(`ingat: ${path} was not added. ${error.message}`);
    }
  }
  await (await import("./queue.ts")).drainQueue(call, memory);
  const rows = added.map(({ id, status, chunks }) => ({ status, passages: chunks, id }));
  await out.result(added, rows, `${counted(added.length, "document")} in the collection "${collection}".`);
  return added.length < files.length ? 2 : 0;
}
