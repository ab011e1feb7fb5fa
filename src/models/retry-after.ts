import { IngatError } from "../core/errors.ts";

const longestMs = 3_600_000;

/** The wait that a response asks for, in its headers or, as Gemini does, in its body. */
export function retryAfterOf(headers: Headers | undefined, body = ""): number | undefined {
  const after = headers?.get("retry-after") || "?";
  const wait = [
    Number(headers?.get("retry-after-ms") || "?"),
    Number(after) * 1000,
    Date.parse(after) - Date.now(),
    Number(/"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1]) * 1000,
  ].find(Number.isFinite);
  return wait === undefined ? undefined : Math.min(Math.max(wait, 0), longestMs);
}

/** Where the errors of the AI SDK and of the providers' own clients keep the response. */
interface ClientError {
  headers?: Headers | Record<string, string>;
  responseHeaders?: Record<string, string>;
  responseBody?: string;
  lastError?: unknown;
  cause?: unknown;
}

/** The wait that an HTTP client's error holds, however it is wrapped. */
export function retryAfterIn(error: unknown, depth = 0): number | undefined {
  if (!(error instanceof Error) || depth > 4) return undefined;
  if (error instanceof IngatError && error.retryAfterMs !== undefined) return error.retryAfterMs;
  const { responseHeaders, headers = responseHeaders, responseBody, lastError, cause }: ClientError = error;
  return retryAfterOf(new Headers(headers ?? {}), responseBody) ?? retryAfterIn(lastError ?? cause, depth + 1);
}
