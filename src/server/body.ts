import type { Context } from "hono";
import { IngatError } from "../core/errors.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { pauseIfBusy } from "../core/pause.ts";

export const requestLimits = {
  bodyBytes: 32 * 1024 * 1024,
  nesting: 128,
} as const;

const utf8 = new TextDecoder("utf-8", { fatal: true });

const tooLarge = () =>
  new IngatError("too_large", `A request's body holds at most ${requestLimits.bodyBytes / 1024 ** 2} MiB.`);

/** The request's JSON object, within the limits. No body reads as `{}`. Call it once for a request. */
export async function readJson(context: Context): Promise<JsonObject> {
  const bytes = await readBytes(context).catch((error) => {
    if (error instanceof IngatError) throw error;
    throw new IngatError("aborted", "The request ended before its body did.", { cause: error });
  });
  if (bytes.length === 0) return {};
  await refuseDeepNesting(bytes);
  let body: unknown;
  try {
    const text = utf8.decode(bytes);
    await pauseIfBusy();
    body = JSON.parse(text);
  } catch (error) {
    throw new IngatError("invalid_input", "The request's body is not JSON in UTF-8.", { cause: error });
  }
  if (!isJsonObject(body)) throw new IngatError("invalid_input", "The request's body must be a JSON object.");
  await pauseIfBusy();
  return body;
}

async function readBytes({ req }: Context): Promise<Uint8Array> {
  const declared = req.header("content-length");
  if (Number(declared) > requestLimits.bodyBytes) throw tooLarge();
  // Node holds a request to its declared length.
  if (declared !== undefined) return new Uint8Array(await req.arrayBuffer());
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of req.raw.body?.values({ preventCancel: true }) ?? []) {
    size += chunk.length;
    if (size > requestLimits.bodyBytes) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

const [quote, backslash, openList, closeList, openObject, closeObject] = Buffer.from('"\\[]{}');

/** Runs before parsing, so that millions of brackets cost nothing. */
async function refuseDeepNesting(bytes: Uint8Array): Promise<void> {
  const nesting = { at: 0, depth: 0, inString: false };
  while (nesting.at < bytes.length) {
    await pauseIfBusy();
    followNesting(bytes, nesting, Math.min(nesting.at + 2 ** 20, bytes.length));
  }
}

function followNesting(bytes: Uint8Array, nesting: { at: number; depth: number; inString: boolean }, end: number) {
  let { at, depth, inString } = nesting;
  for (; at < end; at++) {
    const byte = bytes[at];
    if (byte === quote) inString = !inString;
    else if (inString) at += byte === backslash ? 1 : 0;
    else if (byte === closeList || byte === closeObject) depth--;
    else if ((byte === openList || byte === openObject) && ++depth > requestLimits.nesting) {
      throw new IngatError("too_large", `A request's body nests at most ${requestLimits.nesting} levels deep.`);
    }
  }
  Object.assign(nesting, { at, depth, inString });
}
