import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { Call } from "./call.ts";
import { flag } from "./flags.ts";

export const recallFlags = {
  scope: flag.scope(),
  alsoRead: flag.scopes("Another scope to read as well. Repeat it for more"),
  collections: flag.list("names", "Collections of documents to read as well"),
  since: flag.text("time", "Only from this time on, or within this long, such as 90d"),
};

const catchUpMs = 5000;

/** Opens a scope for searching. `record` leaves embedding for later, so a few seconds of that are done first. */
export async function openForRecall(call: Call<typeof recallFlags>): Promise<ScopedMemory> {
  const scope = call.scope();
  const { alsoRead = [] } = call.flags;
  const enough = new AbortController();
  let deadline: NodeJS.Timeout | undefined;
  const { memory, runtime } = await call.open({
    ifMissing: "empty",
    uses: ["embedder"],
    onProgress(progress) {
      // A model's first download is waited for.
      deadline?.refresh();
      call.out.progress(progress);
    },
  });
  const scoped = memory.scope(scope, { alsoRead });
  const { existingScope } = await import("../engine/scopes.ts");
  const { engine } = runtime;
  const signal = AbortSignal.any([call.signal, enough.signal]);
  deadline = setTimeout(() => enough.abort(), catchUpMs);
  try {
    for (const each of [scope, ...alsoRead]) {
      const row = await existingScope({ engine, bank: memory.bank, scope: each });
      if (row) await engine.index.embedPending({ scopePk: row.pk, signal });
    }
  } catch (error) {
    if (!enough.signal.aborted) throw error;
    call.out.note("ingat: Some entries are still found by keyword only. `ingat worker --once` embeds them.");
  } finally {
    clearTimeout(deadline);
    deadline = undefined;
  }
  return scoped;
}
