import { onlyLooks } from "../../core/fixes.ts";
import type { SourceEvent } from "../../core/proposal.ts";
import { callLabel, commandOf, readToolCall, type ToolCall } from "../../core/tool-call.ts";
import type { EventRecord } from "../../store/tables.ts";
import { asSource } from "../events.ts";

/** In a session of more calls than this, most only read files, and the method is in the others. */
const manyCalls = 20;

/** Whether the last call that did anything failed. */
export function endsInFailure(turns: EventRecord[]): boolean {
  return turns.flatMap((turn) => readToolCall(turn) ?? []).findLast((call) => !onlyLooks(call))?.ok === false;
}

/** A session as the model reads it for its procedure. Each finished call is shown as a call and its result. */
export function asSteps(turns: EventRecord[]): SourceEvent[] {
  const calls = turns.filter((turn) => readToolCall(turn)).length;
  return turns.flatMap((turn) => {
    const call = readToolCall(turn);
    if (call) return calls > manyCalls && onlyLooks(call) ? [] : callAndResult(asSource(turn), call);
    if (calls === 0) return [asSource(turn)];
    // A framework's own record of the same calls is neither redacted nor bounded.
    return turn.type === "tool_call" ? [] : [{ ...asSource(turn), payload: undefined }];
  });
}

function callAndResult(event: SourceEvent, call: ToolCall): SourceEvent[] {
  const { name, ok, output } = call;
  const isCommand = commandOf(call) !== undefined;
  const payload = isCommand ? undefined : { name, arguments: call.arguments };
  return [
    { ...event, role: "assistant", text: isCommand ? callLabel(call) : name, payload },
    {
      ...event,
      type: ok ? "tool_call" : "error",
      text: ok ? output || "Done." : `Failed: ${output}`,
      payload: undefined,
    },
  ];
}
