import { isAscii } from "node:buffer";
import { getBOMEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { chardet } from "jschardet";
import { IngatError } from "../core/errors.ts";
import { refusal } from "./reading/fields.ts";

type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** A file that can be read as text more than once. */
export interface TextFile {
  encoding: string;
  /** What to tell the user, when the encoding is a guess. */
  guess: string | undefined;
  /** Every line ends in `\n`, however it was saved. */
  read(onBytes?: (count: number) => void): AsyncGenerator<string>;
}

const stream = { stream: true };

/** The one place where a user's bytes become text. `open` gives them from the start each time. */
export async function openText(open: () => Chunks, given?: string): Promise<TextFile> {
  const sample = given === undefined ? await sampleOf(open()) : new Uint8Array();
  const { encoding } = decoderOf(
    given ?? getBOMEncoding(sample) ?? chardet.detect(sample, detection).encoding?.replace("16-", "16") ?? "utf-8",
  );
  const isSure = given !== undefined || encoding.startsWith("utf-");
  return {
    encoding,
    guess: isSure ? undefined : describeGuess(encoding, new TextDecoder(encoding).decode(sample, stream)),
    async *read(onBytes) {
      const decoder = decoderOf(encoding);
      let afterReturn = false;
      try {
        for await (const bytes of open()) {
          const text = decoder.decode(bytes, stream);
          onBytes?.(bytes.length);
          yield text.slice(afterReturn && text.startsWith("\n") ? 1 : 0).replace(/\r\n?/g, "\n");
          afterReturn = text.endsWith("\r");
        }
        decoder.decode();
      } catch (cause) {
        if (!(cause instanceof TypeError)) throw cause;
        const advice = "Save it as UTF-8, a workbook as CSV, or name its encoding with --encoding.";
        throw new IngatError("invalid_input", `The file is not text in ${encoding}. ${advice}`, { cause });
      }
    },
  };
}

export async function decodeText(bytes: Uint8Array, given?: string): Promise<{ text: string; guess?: string }> {
  const file = await openText(() => [bytes], given);
  let text = "";
  for await (const piece of file.read()) text += piece;
  return { text, guess: file.guess };
}

/** ASCII says nothing of an encoding, so the sample starts where there is something else. */
async function sampleOf(chunks: Chunks): Promise<Uint8Array> {
  let sample = Buffer.alloc(0);
  for await (const chunk of chunks) {
    if (sample.length > 0 || !isAscii(chunk) || chunk.includes(0)) sample = Buffer.concat([sample, chunk]);
    if (sample.length >= chardet.DEFAULT_MAX_BYTES) break;
  }
  return sample;
}

const detection = {
  encodingEra: chardet.EncodingEra.MODERN_WEB,
  // A short file from Excel in Western Europe looks just as Baltic.
  excludeEncodings: ["cp1257"],
  maxBytes: Number.MAX_SAFE_INTEGER,
};

function decoderOf(encoding: string) {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw refusal(`"${encoding}" is no known encoding. Name the file's with --encoding, such as shift_jis.`);
  }
}

/** A detector can misjudge a short file, so the user is shown a few words as they were read. */
function describeGuess(encoding: string, sample: string): string {
  const words = sample.match(/[\p{L}\u0080-\uffff]+/gu)?.filter((word) => /[^\0-\x7f]/.test(word)) ?? [];
  const shown = JSON.stringify(words.slice(0, 4).join(" ").slice(0, 60));
  return `The file is not UTF-8. Read as ${encoding}, it holds ${shown}. If that is wrong, use --encoding.`;
}
