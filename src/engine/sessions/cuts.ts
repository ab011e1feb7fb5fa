import type { EventRecord } from "../../store/tables.ts";

type Turn = Pick<EventRecord, "type" | "role" | "text" | "payload" | "metadata">;

const isResult = (turn: Turn) => turn.role === "tool";
const isCall = (turn: Turn) => turn.type === "tool_call" && !isResult(turn);
/** Such as a reasoning item, which providers refuse without the item that it led to. */
const leadsOn = (turn: Turn) => turn.role === "assistant" && turn.type === "message" && turn.text === "";

const callIdMember = /"(?:tool_?call_?id|call_?id|tool_use_id)":("[^"\\]{1,256}")/gi;
const jsonOf = (turn: Turn) => JSON.stringify([turn.payload, turn.metadata]);

/** For each of these turns, oldest first, whether a window may begin with it. */
export function cutsIn(turns: Turn[]): boolean[] {
  const cuts = turns.map((turn, index) => {
    const before = turns[index - 1];
    return !before || !(leadsOn(before) || (isCall(before) && isCall(turn)));
  });
  const calls: { index: number; json: string }[] = [];
  /** The call that a result with no id answers. The user speaking after its first result closes it. */
  let open: { index: number; answered: boolean } | undefined;
  for (const [index, turn] of turns.entries()) {
    if (isCall(turn)) {
      calls.push({ index, json: jsonOf(turn) });
      open = { index, answered: false };
    } else if (isResult(turn)) {
      const ids = Array.from(jsonOf(turn).matchAll(callIdMember), ([, id]) => id as string);
      const named = ids.flatMap((id) => calls.findLast(({ json }) => json.includes(id))?.index ?? []);
      const first = named.length > 0 ? named.reduce((a, b) => Math.min(a, b)) : (open?.index ?? index);
      cuts.fill(false, first + 1, index + 1);
      if (open) open.answered = true;
    } else if (turn.role === "user" && open?.answered) open = undefined;
  }
  return cuts;
}
