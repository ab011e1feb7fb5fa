import { type ErrorCode, IngatError } from "../core/errors.ts";
import { concealedMessages } from "../core/grant.ts";

export const statusOfCode: Record<ErrorCode, number> = {
  invalid_input: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  no_model: 409,
  embedder_mismatch: 409,
  history_expired: 410,
  too_large: 413,
  rate_limited: 429,
  aborted: 499,
  internal: 500,
  missing_dependency: 500,
  store_version: 500,
  model_refused: 502,
  bad_model_reply: 502,
  model_unavailable: 503,
  embedder_unavailable: 503,
  download_failed: 503,
  erasure_incomplete: 503,
  store_unavailable: 503,
  server_unavailable: 503,
  closed: 503,
};

/** The error as a client may see it. */
export function publicError(error: IngatError): IngatError {
  if (error.code === "closed") return new IngatError("server_unavailable", "The server is stopping.");
  const message = concealedMessages[error.code];
  return message ? new IngatError(error.code, message, { retryable: error.retryable }) : error;
}

export function errorResponse({ code, message, retryable, retryAfterMs }: IngatError): Response {
  return Response.json({ error: { code, message, retryable, retryAfterMs } }, { status: statusOfCode[code] });
}
