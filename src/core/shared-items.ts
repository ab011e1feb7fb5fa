import type { Scope } from "./scope.ts";

/**
 * Where LangGraph's store keeps the items that no pattern gives to a scope. A namespace does not say which of its
 * labels is a person, so that is settled when somebody is erased.
 */
export const sharedItemsScope: Scope = { langgraph: "shared" };

/** The ids of such things may equal a person's, as numbers do. */
const thingKey = /^(agent|app|assistant|org|project|repo|run|session|team|tenant|thread|workspace)/;
/** Somebody who signs up under one of these names must not take everyone's items along. */
const folderLabel = /^(memor(y|ies)|(user|profile|preference|pref|note|fact|setting|instruction|chat|doc|file)s?)$/i;

/** Whether an item's address names whoever has these pairs, as `["memories", "ana"]` names `{ user_id: "ana" }`. */
export function addressNames({ namespace, key }: { namespace: string[]; key: string }, pairs: Scope): boolean {
  const entries = Object.entries(pairs);
  const isPerson = entries.some(([name]) => !thingKey.test(name));
  return entries.every(([name, value]) => {
    // In ["org", "1", "users", "2"], and in ["users"] with the key "2", the label says what comes next.
    const kind = name.replace(/_?(id|name)$/i, "").toLowerCase();
    const joined = [kind, `${kind}s`, name, ...(isPerson ? ["memories"] : [])].flatMap((lead) =>
      [...":_-/="].map((mark) => lead + mark + value),
    );
    // As in ["user:ana"] or ["memories_ana"].
    if (namespace.some((label) => joined.includes(label))) return true;
    const at = namespace.findIndex((label) => [kind, `${kind}s`, name].includes(label.toLowerCase()));
    const next = namespace[at + 1] ?? (namespace.length === 1 ? key : undefined);
    if (at !== -1 && next !== undefined && !folderLabel.test(next)) return next === value;
    const labels = namespace.length === 1 && !/^\d+$/.test(key) ? [...namespace, key] : namespace;
    return isPerson && labels.includes(value) && !folderLabel.test(value);
  });
}
