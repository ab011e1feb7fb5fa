import { readFile } from "node:fs/promises";
import { addAbortSignal } from "node:stream";
import { buffer } from "node:stream/consumers";
import { IngatError, messageOf } from "../core/errors.ts";
import { usageError } from "./flags.ts";
import type { Host } from "./host.ts";

const decodeText = async (bytes: Uint8Array) => (await (await import("../importers/decode.ts")).decodeText(bytes)).text;

export function readFileBytes(path: string): Promise<Buffer> {
  return readFile(path).catch((error: NodeJS.ErrnoException) => {
    if (error.code === "ENOENT") throw new IngatError("not_found", `There is no file at ${path}.`);
    throw usageError(error.code === "EISDIR" ? `${path} is a folder, not a file.` : `${messageOf(error)}.`);
  });
}

export const readTextFile = async (path: string) => decodeText(await readFileBytes(path));

interface Reader {
  args: string[];
  host: Host;
  signal: AbortSignal;
}

export const readPipedBytes = ({ host, signal }: Reader) => buffer(addAbortSignal(signal, host.stdin));

/** Standard input as a file, however that was saved. */
export async function readPipedFile(call: Reader): Promise<string> {
  return decodeText(await readPipedBytes(call));
}

/** A program's output is UTF-8, so nothing is guessed. */
async function readPipedText(call: Reader): Promise<string> {
  const bytes = await readPipedBytes(call);
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(bytes).replace(/\r?\n$/, "");
  } catch {
    throw usageError("Standard input is not UTF-8. Convert it first, as with iconv.");
  }
}

/** The arguments as one text or, when there are none or only `-`, standard input. */
export async function readWords(call: Reader, what: string, readPiped = readPipedText): Promise<string> {
  const typed = call.args.join(" ");
  const piped = typed === "-" || (call.args.length === 0 && !call.host.stdin.isTTY);
  const text = piped ? await readPiped(call) : typed;
  if (text.trim() === "") throw usageError(`Give ${what} as an argument or on standard input.`);
  return text;
}

/** `source` is named in the error, which never quotes the text, since that may hold a key. */
export function parseJson(text: string, source: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    if (text.trim() === "") throw usageError(`${source} is empty.`);
    const position = /at position (\d+)/.exec(messageOf(error))?.[1];
    const line = text.slice(0, Number(position)).split("\n").length;
    const place = position && text.trim().includes("\n") ? ` at line ${line}` : "";
    throw usageError(
      `${source} is not valid JSON${place}. JSON needs straight double quotes, and allows no comments, trailing commas or code fences.`,
    );
  }
}
