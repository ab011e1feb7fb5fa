import { manualClock } from "../../../src/testing/index.ts";
import { mapInParallel, type Row, type Run, unlessBadReply, withScope } from "../harness.ts";
import { heldOut } from "./held-out.ts";
import type { Story } from "./story.ts";
import { tuning } from "./tuning.ts";

const person = {
  type: "object",
  properties: {
    city: { type: "string", description: "where the user lives now" },
    employer: { type: "string", description: "who the user works for now" },
  },
};

const meets = (text: string, pattern: string | undefined) =>
  pattern !== undefined && new RegExp(pattern, "iu").test(text);

/** Tells the story, and gives what went wrong at its end and which claims were refused on the way. */
function play(model: Run["model"], story: Story) {
  const clock = manualClock(story.sessions[0].time);
  return withScope(model, { clock, profiles: { person } }, async (scope) => {
    const [faults, refused] = [[], []];
    let kept = 0;
    for (const [index, { time, turns }] of story.sessions.entries()) {
      clock.advance(`${Math.max(0, Date.parse(time) - clock.now())}ms`);
      const session = `s${index}`;
      const events = turns.map((turn) =>
        typeof turn === "string"
          ? { text: turn, time, session }
          : { role: "assistant", text: turn.assistant, time, session },
      );
      const learned = await scope.remember(events).catch(unlessBadReply);
      if (!learned) faults.push("a reply could not be read");
      kept +=
        learned?.changes.filter(({ memory, revision }) => revision.op !== "clear" && !memory.field?.startsWith("@"))
          .length ?? 0;
      refused.push(...(learned?.rejected ?? []));
      // The first session is summarized wherever its summary can go out of date.
      if (index === 0 && story.sessions.length > 1 && (story.stale || story.forgotten))
        await scope.session(session).end({ wait: true }).catch(unlessBadReply);
    }
    faults.push(...(await faultsAtEnd(scope, story)));
    const untrue = [...(story.stale ?? []).map(({ pattern }) => pattern), ...(story.notStanding ?? [])];
    // With no label on each claim, any that the story does not rule out counts as true.
    const lost = refused.filter(
      ({ fragment }) => !story.empty && !untrue.some((pattern) => meets(JSON.stringify(fragment), pattern)),
    );
    return { story, faults, refused, lost: lost.length, claims: kept + refused.length };
  });
}

async function faultsAtEnd(scope, story: Story): Promise<string[]> {
  const facts = (await scope.memories.list({ kinds: ["fact"], limit: 1000 })).items;
  const attributes = (await scope.entities.list()).flatMap(({ name, attributes }) =>
    Object.entries(attributes).map(([key, value]) => `${name}, ${key}: ${value}`),
  );
  const fields = Object.entries(await scope.profile("person")).map(([key, value]) => `${key}: ${value}`);
  const current = [...facts.map(({ text }) => text), ...attributes, ...fields];
  const standing = facts.filter((fact) => fact.standing).map(({ text }) => text);
  // Dates are left out, so that a number in a pattern cannot meet one.
  const shown = async (query: string) =>
    (await scope.context(query)).items.map(({ text }) => text.replace(/\d{4}-\d\d(-\d\d)?/g, ""));
  const faults = [];
  const none = (what: string, texts: string[]) => faults.push(...new Set(texts.map((text) => `${what}: ${text}`)));

  if (story.empty) none("not worth keeping", current);
  for (const pattern of story.current ?? [])
    if (!facts.some(({ text }) => meets(text, pattern))) faults.push(`missing: ${pattern}`);
  for (const pattern of story.standing ?? [])
    if (!standing.some((text) => meets(text, pattern))) faults.push(`not standing: ${pattern}`);
  for (const pattern of story.notStanding ?? [])
    none(
      "standing",
      standing.filter((text) => meets(text, pattern)),
    );
  for (const { pattern, unless } of story.stale ?? []) {
    // A turn that no fact came from, such as a question, is the record of what was said and cannot go stale.
    const recalled = (
      await scope.context(facts.map(({ text }) => text).join(" ") || "What do you know about me?")
    ).items
      .filter(({ kind, outdated }) => kind === "summary" && !outdated)
      .map(({ text }) => text);
    none(
      "stale",
      [...current, ...recalled].filter((text) => meets(text, pattern) && !meets(text, unless)),
    );
  }
  for (const pattern of story.forgotten ?? []) {
    const query = story.sessions.flatMap(({ turns }) => turns.filter((turn) => typeof turn === "string")).join(" ");
    const hits = (await scope.search(query)).map(({ text }) => text);
    none(
      "not forgotten",
      [...current, ...hits, ...(await shown(query))].filter((text) => meets(text, pattern)),
    );
  }
  for (const { pattern, on } of story.dated ?? []) {
    const dates = facts.filter(({ text }) => meets(text, pattern)).flatMap(({ happenedOn }) => happenedOn ?? []);
    if (on === null ? dates.length > 0 : !dates.some((date) => date.startsWith(on)))
      faults.push(`dated ${dates.join(", ") || "never"}, not ${on}: ${pattern}`);
  }
  return faults;
}

export async function benchStories({ model, size, split, parallel }: Run): Promise<Row[]> {
  const stories = (split === "tune" ? tuning : heldOut).slice(0, size);
  const results = await mapInParallel(stories, parallel, (story) => play(model, story));
  for (const { story, faults, refused } of results) {
    for (const fault of faults) console.log(`${story.id}: ${fault}`);
    for (const { fragment, reason } of refused)
      console.log(`${story.id}: refused ${JSON.stringify(fragment)}. ${reason}`);
  }
  const languages = [...new Set(stories.map(({ language }) => language))].sort();
  return [...languages, "all"].map((system) => {
    const own = results.filter(({ story }) => system === "all" || story.language === system);
    const sum = (key: string) => own.reduce((total, result) => total + result[key], 0);
    return {
      system,
      stories: own.length,
      "end right": own.filter(({ faults }) => faults.length === 0).length,
      claims: sum("claims"),
      "true claims refused": sum("lost"),
    };
  });
}
