import type { OperationName } from "../api/transport.ts";
import { type BankConfig, bankConfigShape } from "../core/bank.ts";
import { concealedMessages, type Grant } from "../core/grant.ts";
import { type Scope, scopeContains } from "../core/scope.ts";
import type { Status } from "../engine/queue/status.ts";
import type { Receipt } from "../engine/retention/receipt.ts";

/** Cuts down the few results that tell of more than the scopes that were asked about. */
export function visibleResult(grant: Grant, name: OperationName, result: unknown): unknown {
  if (name === "status") return visibleStatus(result as Status);
  if (name === "config") return visibleConfig(grant, result as BankConfig);
  if (grant.scope && (name === "forget" || name === "scopes.forget")) return ownReceipt(grant.scope, result as Receipt);
  return result;
}

/** Examples and metadata can hold anyone's words. */
export function visibleConfig(grant: Grant, config: BankConfig): BankConfig {
  return grant.scope ? bankConfigShape.parse({ profiles: config.profiles }) : config;
}

function visibleStatus(status: Status): Status {
  const jobs = status.jobs.map((job) => {
    const message = job.error && concealedMessages[job.error.code];
    return job.error && message ? { ...job, error: { ...job.error, message } } : job;
  });
  return { ...status, jobs };
}

/** An erasure follows copies into other scopes, which the key may not learn of. */
function ownReceipt(limit: Scope, receipt: Receipt): Receipt {
  const scopes = receipt.scopes.filter(({ scope }) => scopeContains(scope, limit));
  const totals = (["events", "memories", "revisions", "sessions", "values"] as const).map((count) => [
    count,
    scopes.reduce((sum, scope) => sum + scope[count], 0),
  ]);
  return { ...receipt, ...Object.fromEntries(totals), scopes };
}
