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
  const { encoding } = decoderOf(given ?? encodingOf(sample));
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

/** On a few accents the detector's scores are noise, so Excel's usual encoding is given a head start. */
function encodingOf(sample: Uint8Array): string {
  const odds = ({ encoding, confidence }: chardet.DetectionResult) =>
    confidence * (encoding === "Windows-1252" ? 1.2 : 1);
  const options = {
    encodingEra: chardet.EncodingEra.MODERN_WEB,
    maxBytes: Number.MAX_SAFE_INTEGER,
    ignoreThreshold: true,
  };
  const [likeliest] = chardet.detectAll(sample, options).sort((a, b) => odds(b) - odds(a));
  return getBOMEncoding(sample) ?? likeliest?.encoding?.replace("16-", "16") ?? "utf-8";
}

function decoderOf(encoding: string) {
  try {
    return new TextDecoder(encoding, { fatal: true });
  } catch {
    throw refusal(`"${encoding}" is no known encoding. Name the file's with --encoding, such as shift_jis.`);
  }
}

/** No language spells like this: two alphabets in one word, nothing but accents, or UTF-8 read a byte at a time. */
const garbled = /^(?=.*[a-z]).*[\u0370-\u06ff]|^[À-ÿ]{2,}$|[ÃÂ][\x80-\xbf]|â€/i;

/** A detector can misjudge a short file, so its answer is refused if it spells nonsense, and otherwise shown. */
function describeGuess(encoding: string, sample: string): string {
  const words = sample.match(/[\p{L}\u0080-\uffff]+/gu)?.filter((word) => /[^\0-\x7f]/.test(word)) ?? [];
  const nonsense = words.filter((word) => garbled.test(word.slice(0, 40)));
  const shown = (some: string[]) => JSON.stringify(some.slice(0, 4).join(" ").slice(0, 60));
  if (nonsense.length > 0 && nonsense.length >= words.length / 2) {
    const advice = "Name it with --encoding, such as windows-1252 or windows-1251, or save the file as UTF-8.";
    throw refusal(`The file's encoding is unclear: as ${encoding} it holds ${shown(nonsense)}. ${advice}`);
  }
  return `The file is not UTF-8. Read as ${encoding}, it holds ${shown(words)}. If that is wrong, use --encoding.`;
}
