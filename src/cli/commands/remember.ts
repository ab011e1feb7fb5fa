import { defineCommand } from "../command.ts";
import { eventFlags, readEvents, showRecorded } from "../events.ts";
import { flag, spelling, usageError } from "../flags.ts";
import { showValue } from "../terminal-text.ts";

export const command = defineCommand({
  args: "[text...]",
  about: "With no text, it reads standard input.",
  flags: {
    ...eventFlags,
    fact: flag.toggle("Store the text as a fact, as written, with no model"),
    standing: flag.toggle("Store it as a fact that every context holds: a rule, or what must not be missed"),
  },
  examples: [
    'ingat remember "I moved to Lyon last week." --scope user_id=ana --model local',
    'ingat remember --standing "Use pnpm, never npm." --this-project',
    'ingat remember --fact "Ana is allergic to peanuts." --scope user_id=ana',
  ],
  async run(call) {
    const scope = call.scope();
    const { flags, out, signal } = call;
    const { ttl, standing, id, time, metadata } = flags;
    const fact = flags.fact || standing;
    const stray = fact && (["role", "speaker", "type", "input"] as const).find((name) => flags[name]);
    if (stray)
      throw usageError(
        `--${spelling(stray)} describes an event, so it does not go with --${standing ? "standing" : "fact"}.`,
      );
    const events = await readEvents(call);
    const { memory } = await call.open({
      ifMissing: "create",
      uses: fact ? ["embedder"] : ["model", "embedder"],
      // The call itself fails with that.
      onError: ({ code, message }) => code !== "no_model" && out.note(`ingat: ${message}`),
    });
    if (fact) {
      const stored = await memory
        .scope(scope)
        .memories.create(events[0]?.text ?? "", { id, time, metadata, ttl, standing });
      return out.result(stored, `Stored the ${standing ? "standing fact" : "fact"} ${stored.id}`);
    }
    const result = await memory.scope(scope).remember(events, { ttl, signal });
    await out.result(
      result,
      showRecorded(result.events),
      result.changes.length === 0 && "Nothing new was learned.",
      result.changes.map(({ action, memory: { id, kind, text }, revision }) => ({
        change: action,
        kind,
        id,
        memory: text || showValue(revision.fragment),
      })),
      result.rejected.map(({ target, fragment, reason }) => ({ rejected: target, value: fragment, reason })),
    );
  },
});
