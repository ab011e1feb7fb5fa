import type { Context } from "hono";
import { IngatError } from "../core/errors.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";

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
  refuseDeepNesting(bytes);
  let body: unknown;
  try {
    body = JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new IngatError("invalid_input", "The request's body is not JSON in UTF-8.", { cause: error });
  }
  if (!isJsonObject(body)) throw new IngatError("invalid_input", "The request's body must be a JSON object.");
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
function refuseDeepNesting(bytes: Uint8Array): void {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === quote) inString = !inString;
    else if (inString) at += byte === backslash ? 1 : 0;
    else if (byte === closeList || byte === closeObject) depth--;
    else if ((byte === openList || byte === openObject) && ++depth > requestLimits.nesting) {
      throw new IngatError("too_large", `A request's body nests at most ${requestLimits.nesting} levels deep.`);
    }
  }
}
