import { createReadStream } from "node:fs";
import { open, readdir, stat } from "node:fs/promises";
import { dirname, join, sep } from "node:path";
import { type Entry, openPromise, type ZipFile } from "yauzl";
import { asIngatError, IngatError } from "../core/errors.ts";
import { groupBy } from "../core/lists.ts";

/** A file on disk or in an archive. */
export interface InputFile {
  /** An archive's files are named as if it were a folder. */
  name: string;
  size: number;
  /** The user gave its path, rather than its folder's or archive's. */
  named: boolean;
  /** Why it is not read. */
  skipped?: string;
  open(): AsyncIterable<Uint8Array>;
}

/** Archives are never unpacked to disk or into memory, so this bounds only the time that one can take. */
export const archiveLimits = { files: 500_000, bytes: 10e9 };

const readable = /\.(jsonl?|ndjson|csv|tsv|txt|md)$/i;
/** Any other Markdown file in a folder is more likely a document. */
const memoryFile = /(^|\/)(memory|memories|claude|agents|user)\.md$|(^|\/)memor(y|ies)\/[^/]+$/i;
const unlisted = /(^|\/)(\.|__MACOSX$|__MACOSX\/|node_modules$|node_modules\/)/;

/**
 * Apps export settings, feedback and attachments too, and some of those would pass for messages. A folder that `has`
 * such files is an app's, and only the paths in it that match `reads` are its conversations.
 */
const layouts = [
  {
    has: [/^conversations(-\d+)?\.json$/, /^(users?|message_feedback|export_manifest|projects)\.json$|^chat\.html$/],
    reads: /^(conversations(-\d+)?|memories)\.json$/,
  },
  {
    has: [/^(channels|groups|dms|mpims)\.json$/, /^(org_)?users\.json$/],
    reads: /\d{4}-\d\d-\d\d\.json$|^(org_)?users\.json$/,
  },
  { has: [/^result\.json$/], reads: /^(?!(chats|files|profile_pictures)\/)/ },
  { has: [/^_chat\.txt$/], reads: /^_chat\.txt$/ },
  { has: [/whatsapp.*\.txt$/i], reads: /whatsapp.*\.txt$/i, zipped: true },
  { has: [/^[\da-f-]{36}\.jsonl$/], reads: /^[^/]+$|\.jsonl$/ },
];

/** The files that some paths stand for. */
export class Inputs {
  readonly files: InputFile[] = [];
  readonly #archives: ZipFile[] = [];

  async add(path: string): Promise<void> {
    const start = this.files.length;
    await this.#visit(path, true);
    skipCompanions(this.files.slice(start));
  }

  close(): void {
    for (const archive of this.#archives) archive.close();
  }

  async #visit(path: string, named: boolean): Promise<void> {
    const name = path.replaceAll(sep, "/");
    const file = { name, size: 0, named, open: () => guarded(path, () => createReadStream(path)) };
    try {
      const found = await stat(path);
      if (found.isDirectory()) return await this.#visitFolder(path);
      if (!found.isFile()) this.files.push({ ...file, skipped: "It is not a regular file." });
      else if (named ? await isZip(path) : /\.zip$/i.test(path)) await this.#visitArchive(path, name);
      else this.files.push({ ...file, size: found.size, skipped: named ? undefined : reasonToSkip(name) });
    } catch (error) {
      const missing = (error as NodeJS.ErrnoException).code === "ENOENT";
      const fault = missing ? new IngatError("not_found", `There is no ${path}.`) : unreadable(path, error);
      if (named) throw fault;
      this.files.push({ ...file, open: () => guarded(path, () => Promise.reject(fault)) });
    }
  }

  async #visitFolder(folder: string): Promise<void> {
    for (const entry of (await readdir(folder, { withFileTypes: true })).sort(byName)) {
      const path = join(folder, entry.name);
      if (unlisted.test(entry.name)) continue;
      // A link could lead out of the folder, or round in a circle.
      if (entry.isSymbolicLink())
        this.files.push({
          name: path,
          size: 0,
          named: false,
          skipped: "It is a link.",
          open: () => createReadStream(path),
        });
      else await this.#visit(path, false);
    }
  }

  async #visitArchive(path: string, archiveName: string): Promise<void> {
    const archive = await openPromise(path, { autoClose: false }).catch((error) => {
      throw asIngatError(error, "invalid_input", `${path} is not text, nor a whole zip. Download it again. `);
    });
    this.#archives.push(archive);
    const tooLarge = (what: string) =>
      new IngatError("too_large", `${path} holds more than ${what}. Unpack it, and import the folder.`);
    if (archive.entryCount > archiveLimits.files) throw tooLarge(`${archiveLimits.files.toLocaleString("en")} files`);
    const entries: Entry[] = [];
    for await (const entry of archive.eachEntry()) entries.push(entry);
    if (entries.some(({ fileName }) => fileName === "[Content_Types].xml" || fileName === "mimetype"))
      throw new IngatError("invalid_input", `${path} is an office file, not text. Save a workbook as CSV.`);

    const files = entries
      .filter(({ fileName }) => !fileName.endsWith("/") && !unlisted.test(fileName))
      .map((entry): InputFile => {
        const name = `${archiveName}/${entry.fileName}`;
        const skipped = /\.zip$/i.test(name)
          ? "It is an archive in an archive. Unpack the outer one."
          : reasonToSkip(name);
        // The library stops at the size that the archive declares.
        const open = () => guarded(name, () => archive.openReadStreamPromise(entry));
        return { name, size: entry.uncompressedSize, named: false, skipped, open };
      });
    skipCompanions(files, true);
    const bytes = files.reduce((sum, { size, skipped }) => sum + (skipped ? 0 : size), 0);
    if (bytes > archiveLimits.bytes) throw tooLarge(`${archiveLimits.bytes / 1e9} GB of text`);
    for (const file of files.sort(byName)) this.files.push(file);
  }
}

const { compare } = new Intl.Collator("en", { numeric: true });
const byName = (a: { name: string }, b: { name: string }) => compare(a.name, b.name);

const unreadable = (name: string, error: unknown) => asIngatError(error, "invalid_input", `${name} cannot be read: `);

async function* guarded(name: string, open: () => AsyncIterable<Uint8Array> | Promise<AsyncIterable<Uint8Array>>) {
  try {
    yield* await open();
  } catch (error) {
    throw unreadable(name, error);
  }
}

async function isZip(path: string): Promise<boolean> {
  const file = await open(path);
  const { buffer } = await file.read(Buffer.alloc(4), 0, 4).finally(() => file.close());
  return buffer.toString("latin1") === "PK\x03\x04";
}

function reasonToSkip(name: string): string | undefined {
  if (!readable.test(name)) return "It is not JSON, a table, Markdown or text.";
  if (/\.md$/i.test(name) && !memoryFile.test(name))
    return "Its name is not a memory file's. Give its own path to import it.";
  return undefined;
}

function skipCompanions(files: InputFile[], inArchive = false): void {
  const found = files.filter(({ named }) => !named);
  const apps = new Map<string, RegExp>();
  for (const [folder, held] of groupBy(found, ({ name }) => dirname(name))) {
    const has = (pattern: RegExp) => held.some(({ name }) => pattern.test(name.slice(name.lastIndexOf("/") + 1)));
    const layout = layouts.find((each) => (inArchive || !each.zipped) && each.has.every(has));
    if (layout) apps.set(folder, layout.reads);
  }
  for (const file of found) {
    let folder = dirname(file.name);
    while (!apps.has(folder) && folder !== dirname(folder)) folder = dirname(folder);
    const within = folder === "." ? file.name : file.name.slice(folder.length + 1);
    if (apps.get(folder)?.test(within) === false)
      file.skipped = "It is a part of the export that holds no conversation.";
  }
}
