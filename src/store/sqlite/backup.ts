import { existsSync } from "node:fs";
import { mkdir, open, rename, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { backup, DatabaseSync } from "@photostructure/sqlite";
import type { Progress } from "../../core/contracts.ts";
import { asIngatError, IngatError, throwIfAborted } from "../../core/errors.ts";

interface BackupOptions {
  signal?: AbortSignal;
  onProgress?(progress: Progress): void;
}

/** Copies one moment of a store that others may be writing. The copy appears whole or not at all. Returns its size. */
export async function backUp(from: string, to: string, { signal, onProgress }: BackupOptions = {}): Promise<number> {
  if (existsSync(to)) throw new IngatError("conflict", `${to} exists. Give the backup a new file's name.`);
  const part = `${to}.${process.pid}.part`;
  const source = new DatabaseSync(from, { readOnly: true, timeout: 30_000 });
  try {
    await mkdir(dirname(to), { recursive: true });
    await (await open(part, "wx", 0o600)).close();
    // Outside a read transaction, the copy would start over at each write by another process.
    source.exec("begin");
    const { page_size: pageBytes } = source.prepare("select page_size from sqlite_schema, pragma_page_size").get();
    const pages = await backup(source, part, {
      rate: 2000,
      progress({ totalPages, remainingPages }) {
        const total = totalPages * pageBytes;
        onProgress?.({ task: "Copying", done: total - remainingPages * pageBytes, total, unit: "bytes" });
      },
    });
    throwIfAborted(signal);
    await rename(part, to);
    return pages * pageBytes;
  } catch (error) {
    await rm(part, { force: true }).catch(() => {});
    throw asIngatError(error, "store_unavailable", `The backup ${to} could not be written: `);
  } finally {
    source.close();
  }
}
