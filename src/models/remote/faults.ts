import { type ErrorCode, IngatError } from "../../core/errors.ts";
import { type Sent, withoutEchoes } from "./echoes.ts";

/** A provider's own account of a failure. It may quote the request, so it never leaves this folder as it is. */
export class ProviderFault extends Error {
  /** The HTTP status, if there was an answer. */
  readonly status: number | undefined;
  readonly retryAfterMs: number | undefined;

  constructor(said: string, status?: number, retryAfterMs?: number) {
    super(said.slice(0, 2000));
    this.status = status;
    this.retryAfterMs = retryAfterMs;
  }
}

/** The network's account of a failure, which quotes nothing. */
export class ConnectionFault extends ProviderFault {}

type FaultKind = "passing" | "too_large" | "filtered" | "denied" | "unpaid" | "missing" | "rejected";

const tooLarge =
  /context.(length|size|window|limit)|(prompt|input)( \(\d+ tokens\))? is too (long|large)|`inputs` (tokens \+|must have less)|request.too.large|token count.{0,40}exceeds|maximum (model|prompt) length|max_tokens must be at least 1/i;

export function kindOf({ status, message }: ProviderFault): FaultKind {
  if (status === 401) return "denied";
  if (status === 413 || tooLarge.test(message)) return "too_large";
  if (status === 402 || /insufficient_quota/.test(message)) return "unpaid";
  if (/content.(filter|policy|management)/i.test(message)) return "filtered";
  if (status === 403) return "denied";
  if (status === 404 || status === 405) return "missing";
  const passing = status === undefined || [408, 409, 425, 429].includes(status) || (status >= 500 && status !== 501);
  return passing ? "passing" : "rejected";
}

const verdicts: Record<FaultKind, [ErrorCode, string?]> = {
  passing: ["model_unavailable"],
  rejected: ["model_refused"],
  too_large: ["too_large", "the input does not fit the model's window; set contextTokens to its real size"],
  filtered: ["model_refused", "its content filter blocked the request"],
  denied: ["model_refused", "it did not accept the API key; check apiKey"],
  unpaid: ["model_refused", "the account has no credit left"],
  missing: ["model_refused", "it has no such model or route; check the name, and that the URL ends in /v1"],
};

/** For a rate limit that names no wait. */
const rateLimitPauseMs = 10_000;

/** The error that callers see. */
export function publicError(fault: ProviderFault, provider: string, sent: Sent): IngatError {
  const said = fault instanceof ConnectionFault ? fault.message : withoutEchoes(fault.message, sent);
  const [code, reason = said] = verdicts[kindOf(fault)];
  const outcome = fault.status === undefined ? "gave no answer" : `answered ${fault.status}`;
  return new IngatError(code, `${provider} ${outcome}: ${reason || "no reason was given"}.`, {
    retryAfterMs:
      fault.retryAfterMs ?? (fault.status === 429 && code === "model_unavailable" ? rateLimitPauseMs : undefined),
  });
}
