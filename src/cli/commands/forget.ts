import type { Receipt } from "../../engine/retention/receipt.ts";
import { defineCommand } from "../command.ts";
import { type Flag, flag, spelling, storeFlags, usageError } from "../flags.ts";
import { counted, showScope } from "../terminal-text.ts";

/** A variable that was set for recording, such as `INGAT_SESSION`, must never choose what is erased. */
function withOwnVariables<Declared extends Record<string, Flag>>(flags: Declared): Declared {
  const renamed = Object.entries(flags).map(([name, each]) => [
    name,
    { ...each, variable: `INGAT_FORGET_${spelling(name).replaceAll("-", "_").toUpperCase()}` },
  ]);
  return Object.fromEntries(renamed);
}

const showCounts = ({ events, memories, revisions }: Receipt) =>
  `${counted(events, "event")}, ${counted(memories, "memory", "memories")} and ${counted(revisions, "revision")}`;

export const command = defineCommand({
  about: "It cannot be undone. On a terminal, it shows what would go and asks first.",
  flags: {
    ...withOwnVariables({
      scope: flag.scope(),
      thisProject: storeFlags.thisProject,
      thisUser: storeFlags.thisUser,
      events: flag.list("ids", "These events"),
      session: flag.onlyText("id", "This session"),
      memories: flag.list("ids", "These memories, and the events that they quote"),
      entity: flag.onlyText("name", "This entity, and the events that it was learned from"),
      text: flag.onlyText("text", "Whatever holds these words"),
      withinWords: flag.toggle("With --text: also where it is part of a longer word"),
      all: flag.toggle("The whole scope"),
      containing: flag.scope("Instead of --scope: every scope that has these keys and values"),
      yes: flag.toggle("Do not ask"),
    }),
    dryRun: flag.toggle("Erase nothing, and show what would go"),
  },
  examples: [
    "ingat forget --scope user_id=ana --events m1,m2",
    "ingat forget --scope user_id=ana --session call-7 --dry-run",
    "ingat forget --containing user_id=ana --yes --json > receipt.json",
  ],
  async run(call) {
    const { scope, containing, events, session, memories, entity, text, withinWords, all, yes, dryRun } = call.flags;
    const target = { events, session, memories, entity, text, all: all || undefined };
    if ([...Object.values(target), containing].filter((given) => given !== undefined).length !== 1)
      throw usageError("Give one of --events, --session, --memories, --entity, --text, --all and --containing.");
    if (withinWords && text === undefined) throw usageError("--within-words goes with --text.");
    if (containing && scope) throw usageError("Give --scope or --containing, not both.");
    if (!containing && !scope) throw usageError("Say whose memory with --scope. INGAT_SCOPE is not used for erasing.");
    const { memory } = await call.open({ ifMissing: "refuse" });
    const erase = (dryRun: boolean | undefined) =>
      containing
        ? memory.forget({ containing, dryRun })
        : memory.scope(call.scope()).forget({ ...target, withinWords, dryRun });
    if (!dryRun && !yes && call.host.stdin.isTTY) {
      const preview = await erase(true);
      call.out.note(`This erases ${showCounts(preview)} from ${counted(preview.scopes.length, "scope")}, for good.`);
      await (await import("../confirm.ts")).confirm(call, "Erase?");
    }
    const receipt = await erase(dryRun);
    await call.out.result(
      receipt,
      `${receipt.dryRun ? "Would erase" : "Erased"} ${showCounts(receipt)}.`,
      containing &&
        receipt.scopes.map(({ scope, events, memories, revisions }) => ({
          events,
          memories,
          revisions,
          scope: showScope(scope),
        })),
    );
  },
});
