import type { Scope } from "../../core/scope.ts";
import type { HitKind } from "../../recall/hit.ts";
import { defineCommand } from "../command.ts";
import { flag, usageError } from "../flags.ts";
import { openForRecall, openWithEmbedder, readQuery, recallFlags } from "../recall.ts";
import { showScope, showTime } from "../terminal-text.ts";

const shownLength = 400;

export const command = defineCommand({
  args: "[query...]",
  about: "With --collections and no scope, it searches documents alone.",
  flags: {
    ...recallFlags,
    containing: {
      ...flag.scope("Instead of --scope: every scope that has these keys and values"),
      variable: "INGAT_SEARCH_CONTAINING",
    },
    until: flag.text("time", "Only before this time"),
    limit: flag.count("The most hits (default: 10)"),
    kinds: flag.list(
      "kinds",
      "Of event, fact, entity, procedure, summary, document, profile (default: all but profile)",
    ),
    archived: flag.toggle("Search the archive too"),
    explain: flag.toggle("Say why each hit ranked where it did"),
  },
  examples: [
    'ingat search "where does Ana live" --scope user_id=ana',
    "ingat search invoice --scope user_id=ana --kinds fact --since 90d --json",
    "ingat search outage --containing tenant=acme",
    'ingat search "refund window" --collections handbook',
  ],
  async run(call) {
    const { scope, containing, collections, since, until, limit, kinds, archived, explain, alsoRead } = call.flags;
    const query = await readQuery(call);
    const shared = { limit, explain, signal: call.signal };
    async function searchDocuments() {
      if (since || until || kinds || archived || alsoRead || typeof query !== "string")
        throw usageError("--since, --until, --kinds, --archived, --also-read and --messages need --scope.");
      const { memory } = await openWithEmbedder(call);
      return memory.knowledge.search(query, { ...shared, collections });
    }
    const options = { ...shared, since, until, archived, kinds: kinds as HitKind[] | undefined };
    async function searchScopes(containing: Scope) {
      if (call.given.has("scope") || collections || alsoRead)
        throw usageError("--containing goes with none of --scope, --also-read and --collections.");
      return (await openWithEmbedder(call)).memory.search(query, { ...options, containing });
    }
    const hits = containing
      ? await searchScopes(containing)
      : collections && !scope
        ? await searchDocuments()
        : await (await openForRecall(call)).search(query, { ...options, collections });
    await call.out.result(
      hits,
      hits.map(({ score, kind, time, id, scope, text, speaker, explanation }) => ({
        score: score.toFixed(2),
        why: Object.entries(explanation?.parts ?? {}).map(([name, part]) => `${name} ${part.toFixed(2)}`),
        words: explanation?.words,
        kind,
        when: showTime(time),
        id,
        scope: (containing || alsoRead) && showScope(scope),
        text: `${speaker ? `${speaker}: ` : ""}${text.length > shownLength ? `${text.slice(0, shownLength)}…` : text}`,
      })),
    );
    if (hits.length === 0 && !call.out.json) call.out.note("Nothing was found.");
  },
});
