import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { showTally } from "../queue.ts";
import { counted, showScope, showTime } from "../terminal-text.ts";

const shownRows = 10;

export const command = defineCommand({
  about: `It shows ${shownRows} jobs and rejected claims, and --json up to 100.`,
  flags: { scope: flag.scope("Only this scope") },
  examples: ["ingat status", "ingat status --json | jq .failed"],
  async run(call) {
    const { memory, runtime } = await call.open({ ifMissing: "empty", uses: ["model"] });
    const status = await memory.status({ scope: call.flags.scope });
    // Counted here, so that a store that belongs to another embedder still has a status.
    const { countWaiting } = await import("../../store/search/vectors.ts");
    if (call.settings.embedder !== false) status.unembedded = await countWaiting(runtime.engine.store.db, memory.bank);
    const { model, pending, failed, unembedded, jobs, rejected, usage, webhooks } = status;
    await call.out.result(
      status,
      [
        `Bank        ${memory.bank}`,
        `Model       ${model ?? "none"}`,
        `Pending     ${showTally(pending)}`,
        `Failed      ${showTally(failed)}`,
        `Unembedded  ${unembedded ? counted(unembedded, "entry", "entries") : "none"}`,
      ].join("\n"),
      jobs.slice(0, shownRows).map(({ id, state, events, attempts, scope, error }) => ({
        job: id,
        state,
        events,
        attempts,
        scope: showScope(scope),
        reason: error?.message,
      })),
      rejected.slice(0, shownRows).map(({ target, fragment, reason, time, scope }) => ({
        rejected: showTime(time),
        scope: showScope(scope),
        target,
        value: fragment,
        reason,
      })),
      usage.map(({ model, calls, inputTokens, outputTokens }) => ({
        model,
        calls,
        "tokens in": inputTokens,
        "tokens out": outputTokens,
      })),
      webhooks.map(({ origin, pending, attempts, error }) => ({ webhook: origin, pending, attempts, reason: error })),
      failed.jobs > 0 && "`ingat retry` resumes failed work.",
    );
  },
});
