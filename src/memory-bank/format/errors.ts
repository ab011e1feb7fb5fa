import { type ErrorCode, IngatError } from "../../core/errors.ts";

const statuses = {
  CANCELLED: { http: 499, grpc: 1 },
  INVALID_ARGUMENT: { http: 400, grpc: 3 },
  NOT_FOUND: { http: 404, grpc: 5 },
  ALREADY_EXISTS: { http: 409, grpc: 6 },
  PERMISSION_DENIED: { http: 403, grpc: 7 },
  RESOURCE_EXHAUSTED: { http: 429, grpc: 8 },
  FAILED_PRECONDITION: { http: 400, grpc: 9 },
  INTERNAL: { http: 500, grpc: 13 },
  UNAVAILABLE: { http: 503, grpc: 14 },
  UNAUTHENTICATED: { http: 401, grpc: 16 },
} as const;

type Status = keyof typeof statuses;

const statusByCode: Record<ErrorCode, Status> = {
  invalid_input: "INVALID_ARGUMENT",
  too_large: "INVALID_ARGUMENT",
  not_found: "NOT_FOUND",
  conflict: "ALREADY_EXISTS",
  history_expired: "FAILED_PRECONDITION",
  no_model: "FAILED_PRECONDITION",
  model_refused: "FAILED_PRECONDITION",
  embedder_mismatch: "FAILED_PRECONDITION",
  missing_dependency: "FAILED_PRECONDITION",
  store_version: "FAILED_PRECONDITION",
  erasure_incomplete: "UNAVAILABLE",
  model_unavailable: "UNAVAILABLE",
  bad_model_reply: "UNAVAILABLE",
  embedder_unavailable: "UNAVAILABLE",
  download_failed: "UNAVAILABLE",
  store_unavailable: "UNAVAILABLE",
  server_unavailable: "UNAVAILABLE",
  closed: "UNAVAILABLE",
  unauthenticated: "UNAUTHENTICATED",
  forbidden: "PERMISSION_DENIED",
  rate_limited: "RESOURCE_EXHAUSTED",
  aborted: "CANCELLED",
  internal: "INTERNAL",
};

/** A conflict that is not about a taken id: the caller must do something else first. */
export class FailedPrecondition extends IngatError {
  constructor(message: string) {
    super("conflict", message);
  }
}

export function invalid(message: string): IngatError {
  return new IngatError("invalid_input", message);
}

export function notFound(what: string): IngatError {
  return new IngatError("not_found", `There is no ${what}.`);
}

function statusOf(error: IngatError): Status {
  return error instanceof FailedPrecondition ? "FAILED_PRECONDITION" : statusByCode[error.code];
}

/** The `error` of an operation, which carries a gRPC code. */
export function operationError(error: IngatError): { code: number; message: string } {
  return { code: statuses[statusOf(error)].grpc, message: error.message };
}

/** An error in Google's envelope. */
export function googleErrorResponse(error: IngatError): Response {
  const status = statusOf(error);
  const code = statuses[status].http;
  const headers = error.retryAfterMs ? { "retry-after": String(Math.ceil(error.retryAfterMs / 1000)) } : undefined;
  return Response.json({ error: { code, message: error.message, status } }, { status: code, headers });
}
