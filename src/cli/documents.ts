import { readdir, stat } from "node:fs/promises";
import { join, relative, sep } from "node:path";
import { asIngatError } from "../core/errors.ts";
import { decodeText } from "../importers/decode.ts";
import { type DocumentInput, formatOf } from "../knowledge/document.ts";
import { extractText } from "../knowledge/extract.ts";
import type { Call } from "./call.ts";
import { usageError } from "./flags.ts";
import { readFileBytes, readPipedBytes } from "./input.ts";
import { counted } from "./terminal-text.ts";

interface Found {
  path: string;
  /** It came of a folder, and was not asked for by name. */
  inFolder?: boolean;
  /** Why it is no document. */
  skipped?: string;
}

async function filesUnder(folder: string): Promise<Found[]> {
  const files: Found[] = [];
  for (const entry of await readdir(folder, { withFileTypes: true })) {
    const path = join(folder, entry.name);
    const isDocument = formatOf(path) !== "text" || /\.(txt|pdf|docx)$/i.test(path);
    if (entry.name.startsWith(".")) files.push({ path, skipped: "It is hidden." });
    else if (entry.name === "node_modules") files.push({ path, skipped: "It holds installed packages." });
    else if (entry.isDirectory()) files.push(...(await filesUnder(path)));
    else if (entry.name.startsWith("~$")) files.push({ path, skipped: "It is Word's lock on an open file." });
    else if (isDocument) files.push({ path, inFolder: true });
    else files.push({ path, skipped: "It is not Markdown, HTML, text, PDF or DOCX." });
  }
  return files.sort((a, b) => (a.path < b.path ? -1 : 1));
}

async function listFiles({ args, out }: Call): Promise<Found[]> {
  const files = new Map<string, Found>();
  for (const path of args) {
    const isFolder = (await stat(path).catch(() => undefined))?.isDirectory();
    for (const file of isFolder ? await filesUnder(path) : [{ path }]) {
      if (file.skipped) out.note(`ingat: Skipped ${file.path}. ${file.skipped}`);
      else files.set(file.path, file);
    }
  }
  if (files.size === 0) throw usageError(`There is no Markdown, HTML, text, PDF or DOCX file in ${args.join(", ")}.`);
  return [...files.values()];
}

const idOfPath = (path: string) => relative(".", path).replaceAll(sep, "/");

type Given = Partial<DocumentInput> & { encoding?: string };

async function readDocument(call: Call, path: string, { format, encoding }: Given) {
  const bytes = await (path === "-" ? readPipedBytes(call) : readFileBytes(path));
  const extracted = await extractText(bytes);
  if (extracted) return extracted;
  const { text, guess } = await decodeText(bytes, encoding);
  if (text.trim() === "") throw usageError("It is empty.");
  if (text.includes("\0")) throw usageError("This is not text. Convert it to text, Markdown or HTML first.");
  return { text, format: format ?? (path === "-" ? undefined : formatOf(path)), note: guess };
}

/** A file that cannot be added is reported and does not stop the others. Resolves to the exit code. */
export async function addDocuments(call: Call, collection: string, given: Given): Promise<number> {
  const { out, signal } = call;
  const { id, metadata } = given;
  const files = await listFiles(call);
  if (id && files.length > 1) throw usageError(`--id names one document, and ${files.length} were given.`);
  if (!id && files.some(({ path }) => path === "-")) throw usageError("A document on standard input needs --id.");
  const { memory } = await call.open({ ifMissing: "create", uses: ["embedder"] });
  const added = [];
  let exitCode = 0;
  for (const [done, { path, inFolder }] of files.entries()) {
    out.progress({ task: "Adding documents", done, total: files.length, unit: "items" });
    try {
      const { text, format, note } = await readDocument(call, path, given);
      added.push(
        ...(await memory.knowledge.add(collection, { id: id ?? idOfPath(path), text, format, metadata }, { signal })),
      );
      if (note) out.note(`ingat: ${path}: ${note}`);
    } catch (thrown) {
      const { code, message } = asIngatError(thrown);
      const lacksReader = code === "missing_dependency";
      if (!lacksReader && !["invalid_input", "too_large", "not_found"].includes(code)) throw thrown;
      out.note(
        lacksReader && inFolder ? `ingat: Skipped ${path}. ${message}` : `ingat: ${path} was not added. ${message}`,
      );
      if (!lacksReader || !inFolder) exitCode ||= lacksReader ? 5 : 2;
    }
  }
  await (await import("./queue.ts")).drainQueue(call, memory);
  const rows = added.map(({ id, status, chunks }) => ({ status, passages: chunks, id }));
  await out.result(added, rows, `${counted(added.length, "document")} in the collection "${collection}".`);
  return exitCode;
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
