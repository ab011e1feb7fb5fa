import type { OperationName, Request } from "../api/transport.ts";
import { untilAborted } from "../core/abort.ts";
import { bankNameShape } from "../core/bank.ts";
import { asIngatError, type ErrorCode, IngatError, messageOf, throwIfAborted } from "../core/errors.ts";
import { isJsonObject } from "../core/json.ts";
import { parse } from "../core/shapes.ts";

export interface Endpoint {
  url: string;
  apiKey?: string;
  fetch: typeof fetch;
}

/** Runs one operation on the server. It is sent once: a write whose answer was lost may have happened. */
export async function post(endpoint: Endpoint, name: OperationName, request: Request, timeoutMs: number) {
  const { url, apiKey, fetch } = endpoint;
  throwIfAborted(request.signal);
  const address = `${url}/api/v1/banks/${parse(bankNameShape, request.bank, "The bank's name")}/${name}`;
  const body = bodyOf(name, request);
  const headers = { "content-type": "application/json", ...(apiKey && { authorization: `Bearer ${apiKey}` }) };

  const controller = new AbortController();
  const abort = () => controller.abort();
  const timer = setTimeout(abort, timeoutMs);
  request.signal?.addEventListener("abort", abort);
  async function exchange() {
    // Following a redirect would send the memory to wherever it points.
    const response = await fetch(address, {
      method: "POST",
      headers,
      body,
      signal: controller.signal,
      redirect: "manual",
    });
    return { status: response.status, text: await response.text() };
  }
  const { status, text } = await untilAborted(exchange(), controller.signal)
    .catch((error) => {
      throwIfAborted(request.signal);
      const reason = controller.signal.aborted ? `no answer in ${timeoutMs} ms` : messageOf(error?.cause ?? error);
      throw new IngatError("server_unavailable", `The Ingat server at ${url} cannot be reached: ${reason}.`, {
        cause: error,
      });
    })
    .finally(() => {
      clearTimeout(timer);
      request.signal?.removeEventListener("abort", abort);
    });
  return resultOf(url, status, text);
}

function bodyOf(name: OperationName, { scope, input }: Request): string {
  // On the wire it would pass for the handle's own scope.
  if (scope && Object.hasOwn(input as object, "scope")) {
    throw new IngatError("invalid_input", `${name}: Unrecognized key: "scope"`);
  }
  try {
    return JSON.stringify({ scope, ...(input as object) });
  } catch (error) {
    throw asIngatError(error, "invalid_input", `${name}: the input cannot be written as JSON, or contains itself. `);
  }
}

/** What a proxy in front of the server means by its own refusals. */
const codeOfStatus: Record<number, ErrorCode> = {
  401: "unauthenticated",
  403: "forbidden",
  413: "too_large",
  429: "rate_limited",
};

function resultOf(url: string, status: number, text: string): unknown {
  const answer = parsed(text);
  if (status === 200 && answer !== undefined) return answer;
  const error = isJsonObject(answer) && answer.error;
  if (isJsonObject(error) && typeof error.code === "string" && typeof error.retryable === "boolean") {
    throw new IngatError(error.code as ErrorCode, String(error.message), {
      retryable: error.retryable,
      retryAfterMs: typeof error.retryAfterMs === "number" ? error.retryAfterMs : undefined,
    });
  }
  throw new IngatError(
    codeOfStatus[status] ?? "server_unavailable",
    `The answer from ${url} (HTTP ${status}) is not from an Ingat server. Check the URL and any proxy.`,
    { retryable: status === 429 || status >= 500 },
  );
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
