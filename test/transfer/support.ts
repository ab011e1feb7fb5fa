import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import JSZip from "jszip";
import { scratchFolder } from "../support/stores.ts";

export const scope = { user_id: "ana" };

export async function exported(memory, options) {
  const records = [];
  for await (const record of memory.export(options)) records.push(record);
  return records;
}

export const only = (kind, records) => records.filter(({ record }) => record === kind);
export const eventsOf = async (memory) => only("event", await exported(memory));
export const asLines = (values) => values.map((value) => `${JSON.stringify(value)}\n`).join("");
export const nothingAdded = { events: 0, memories: 0, sessions: 0, items: 0, documents: 0, jobs: 0 };

/** A file whose name says nothing of its format. */
export function fileOf(content) {
  const path = join(scratchFolder(), "data");
  writeFileSync(
    path,
    typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content, null, 2),
  );
  return path;
}

export const fixture = (name) => fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));

/** `files` maps each path in the archive to its content. */
export function zipOf(files) {
  const zip = new JSZip();
  for (const [name, content] of Object.entries(files)) zip.file(name, content);
  return zip.generateAsync({ type: "nodebuffer", compression: "DEFLATE" });
}
