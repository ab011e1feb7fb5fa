import { ErrorText } from "../../core/error-text.ts";
import { fixSubject } from "../../core/fixes.ts";
import { isJsonObject } from "../../core/json.ts";
import { newestMemories } from "../../store/memories.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import type { ScopeView } from "../../store/view.ts";

const fixesRead = 1000;
const mostFixes = 2;

/**
 * The fixes whose error a text holds, archived ones too. One that has the very same ports and paths leaves out those
 * that do not, since a refused connection to 5432 and one to 6379 are mended differently. Among equals the newest is first.
 */
export async function fixesFor(view: ScopeView, text: string): Promise<MemoryRecord[]> {
  const fixes = await newestMemories(view, { kinds: ["procedure"], subject: fixSubject, limit: fixesRead });
  if (fixes.length === 0) return [];
  const error = new ErrorText(text);
  const found = fixes.flatMap((fix) => {
    const lines = isJsonObject(fix.value) ? String(fix.value.when).split("\n") : [];
    return error.holds(lines) ? [{ fix, likeness: error.likeness(lines) }] : [];
  });
  const best = Math.max(...found.map(({ likeness }) => likeness));
  return found
    .filter(({ likeness }) => likeness === best)
    .map(({ fix }) => fix)
    .sort((a, b) => b.saidAt - a.saidAt)
    .slice(0, mostFixes);
}
