import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { chardet } from "jschardet";
import { asIngatError, IngatError } from "../core/errors.ts";

/** The detector's names for what it may answer, and `TextDecoder`'s. Given more choice, it misjudges short files. */
const encodings = new Map([
  ["ascii", "utf-8"],
  ["utf-8", "utf-8"],
  ["utf-16-le", "utf-16le"],
  ["utf-16-be", "utf-16be"],
  ["windows-1252", "windows-1252"],
]);
const sampleBytes = 4 * 1024 * 1024;

/** It has no answer for what starts like an image or holds control codes. Strict UTF-8 then tells text from the rest. */
export function encodingOf(bytes: Uint8Array): string {
  const { encoding } = chardet.detect(bytes, { includeEncodings: encodings.keys(), maxBytes: sampleBytes });
  return encodings.get(encoding?.toLowerCase() ?? "") ?? "utf-8";
}

// Node 20 reads Windows-1252 as Latin-1, and so loses € and curly quotes, unless it streams.
const stream = { stream: true };

const notText = (encoding: string, advice: string, cause: unknown) =>
  new IngatError("invalid_input", `The file is not text in ${encoding}. ${advice}`, { cause });

export function decodeText(bytes: Uint8Array, encoding = encodingOf(bytes)): string {
  try {
    const decoder = new TextDecoder(encoding, { fatal: true });
    return decoder.decode(bytes, stream) + decoder.decode();
  } catch (cause) {
    if (cause instanceof RangeError) throw new IngatError("invalid_input", `"${encoding}" is no known encoding.`);
    throw notText(encoding, "Convert a PDF or an office file to text, and save text as UTF-8.", cause);
  }
}

/** A file that can be read as text more than once. */
export interface TextFile {
  encoding: string;
  /** Every line ends in `\n`, however it was saved. */
  read(onBytes?: (count: number) => void): AsyncGenerator<string>;
}

export async function openText(path: string, given?: string): Promise<TextFile> {
  const unreadable = (error: unknown) => asIngatError(error, "invalid_input", `${path} cannot be read: `);
  let encoding: string;
  try {
    const sample = await buffer(createReadStream(path, { end: sampleBytes }));
    encoding = new TextDecoder(given ?? encodingOf(sample)).encoding;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") throw new IngatError("not_found", `There is no ${path}.`);
    throw unreadable(error);
  }
  return {
    encoding,
    async *read(onBytes) {
      const decoder = new TextDecoder(encoding, { fatal: true });
      let afterReturn = false;
      try {
        for await (const bytes of createReadStream(path)) {
          const text = decoder.decode(bytes, stream);
          onBytes?.(bytes.length);
          yield text.slice(afterReturn && text.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n");
          afterReturn = text.endsWith("\r");
        }
        decoder.decode();
      } catch (cause) {
        if (!(cause instanceof TypeError)) throw unreadable(cause);
        throw notText(
          encoding,
          "Unpack an archive, save a workbook as CSV, or name the encoding with --encoding.",
          cause,
        );
      }
    },
  };
}
