import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { Call } from "./call.ts";
import { flag, usageError } from "./flags.ts";

export const recallFlags = {
  scope: flag.scope(),
  alsoRead: flag.scopes("Another scope to read as well. Repeat it for more"),
  collections: flag.list("names", "Collections of documents to read as well"),
  since: flag.text("time", "Only from this time on, or within this long, such as 90d"),
  messages: flag.toggle('The query is the last few messages, as a JSON list of { "role", "text" }'),
};

export async function readQuery(call: Call<typeof recallFlags>): Promise<Parameters<ScopedMemory["search"]>[0]> {
  const { parseJson, readWords } = await import("./input.ts");
  const text = await readWords(call, "a query");
  if (!call.flags.messages) return text;
  const messages = parseJson(text, "The query");
  if (!Array.isArray(messages)) throw usageError('With --messages, the query is a JSON list of { "role", "text" }.');
  return messages;
}

const catchUpMs = 3000;

/** A search would give up on a local model that is still loading or downloading, and use keywords alone. */
export async function openWithEmbedder(call: Call): ReturnType<Call["open"]> {
  const opened = await call.open({ ifMissing: "empty", uses: ["embedder"] });
  const option = call.settings.embedder;
  const isEndpoint = typeof option === "object" && "url" in option;
  const loading = isEndpoint ? undefined : opened.runtime.engine.embedder?.embed(["hello"], { purpose: "query" });
  const { untilAborted } = await import("../core/abort.ts");
  // The search itself reports an embedder that fails.
  if (loading) await untilAborted(Promise.allSettled([loading]), call.signal);
  return opened;
}

/** Opens a scope for searching. `record` leaves embedding for later, so a few seconds of that are done first. */
export async function openForRecall(call: Call<typeof recallFlags>): Promise<ScopedMemory> {
  const scope = call.scope();
  const { alsoRead = [] } = call.flags;
  const { memory, runtime } = await openWithEmbedder(call);
  const scoped = memory.scope(scope, { alsoRead });
  const { existingScope } = await import("../engine/write/scope.ts");
  const { engine } = runtime;
  const enough = AbortSignal.timeout(catchUpMs);
  const signal = AbortSignal.any([call.signal, enough]);
  try {
    for (const each of [scope, ...alsoRead]) {
      const row = await existingScope({ engine, bank: memory.bank, scope: each });
      if (row) await engine.index.embedPending({ scopePk: row.pk, signal });
    }
  } catch (error) {
    if (!enough.aborted) throw error;
    call.out.note("ingat: Some entries are still found by keyword only. `ingat worker --once` embeds them.");
  }
  return scoped;
}
