import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { asIngatError } from "../core/errors.ts";
import { decodeText } from "../importers/decode.ts";
import { type DocumentInput, formatOf } from "../knowledge/document.ts";
import type { Call } from "./call.ts";
import { usageError } from "./flags.ts";
import { readFileBytes, readPipedBytes } from "./input.ts";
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

const idOfPath = (path: string) => relative(".", path).replaceAll(sep, "/");

async function readDocument(call: Call, path: string, encoding: string | undefined): Promise<string> {
  const bytes = await (path === "-" ? readPipedBytes(call) : readFileBytes(path));
  const { text, guess } = await decodeText(bytes, encoding);
  if (guess) call.out.note(`ingat: ${path}: ${guess}`);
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
  { id, format, metadata, encoding }: Partial<DocumentInput> & { encoding?: string },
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
      const readAs = format ?? (path === "-" ? undefined : formatOf(path));
      const text = await readDocument(call, path, encoding);
      const document = { id: id ?? idOfPath(path), text, format: readAs, metadata };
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

/** Takes ids, or paths in any spelling that `docs add` took. Resolves to the exit code. */
export async function removeDocuments(call: Call, collection: string): Promise<number> {
  const { knowledge } = (await call.open({ ifMissing: "refuse" })).memory;
  const exists = (id: string) =>
    knowledge.get(collection, id).then(
      () => true,
      (error) => error.code !== "not_found" && Promise.reject(error),
    );
  const ids = [];
  let missing = 0;
  for (const given of call.args) {
    const id = (await exists(given)) ? given : idOfPath(given) || given;
    if (!(await exists(id))) {
      call.out.note(`ingat: The collection "${collection}" has no document "${given}".`);
      missing++;
    }
    // One that is gone is sent too, since repeating an erasure finishes it.
    ids.push(id);
  }
  const removed = await knowledge.remove(collection, ids);
  await call.out.result(removed, `Erased ${counted(removed.documents, "document")}.`);
  return missing > 0 ? 3 : 0;
}
