import { learningFor } from "../../core/bank.ts";
import { onlyLooks } from "../../core/fixes.ts";
import { pksOf } from "../../core/lists.ts";
import { readToolCall } from "../../core/tool-call.ts";
import { scopeOf } from "../../store/scopes.ts";
import { sessionEvents } from "../../store/sessions.ts";
import type { EventRecord } from "../../store/tables.ts";
import { deleteFailedJobs, enqueue } from "../write/jobs.ts";
import type { ScopeWrite } from "../write/scope.ts";

/** Queues the procedure of a session that is ending, if it did anything with a tool. */
export async function queueProcedure(write: ScopeWrite, session: string): Promise<void> {
  const { facts = true, procedures = facts } = learningFor(write.bank.config, scopeOf(write.scope));
  const turns = procedures ? (await sessionEvents(write, session)).filter((turn) => turn.learnable) : [];
  if (!usedTools(turns)) return;
  await deleteFailedJobs(write, "procedure", pksOf(turns));
  await enqueue(write, { kind: "procedure", options: { unasked: true }, eventPks: pksOf(turns) });
}

function usedTools(turns: EventRecord[]): boolean {
  const calls = turns.flatMap((turn) => readToolCall(turn) ?? []);
  return calls.length > 0 ? calls.some((call) => !onlyLooks(call)) : turns.some(({ type }) => type === "tool_call");
}
