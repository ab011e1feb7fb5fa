import { compileProfile } from "../../src/core/profile-schema.ts";
import { parseTime } from "../../src/core/time.ts";
import { learn } from "../../src/learn/index.ts";
import { scriptedModel } from "../../src/testing/scripted-model.ts";

export function eventsOf(turns, firstKey = 1) {
  return turns.map((turn, index) => {
    const { time = "2026-05-04T10:00:00Z", ...event } = typeof turn === "string" ? { text: turn } : turn;
    return { key: firstKey + index, type: "message", role: "user", text: "", time: parseTime(time), ...event };
  });
}

export const assistant = (text) => ({ role: "assistant", text });

/** Learns from turns with no store. `fields` is the schema of the profile `p`; `facts` are the known ones. */
export async function learnFrom(
  turns,
  script,
  { fields, values = {}, facts = [], similarity, earlier = [], ...rest } = {},
) {
  const model = script.generate ? script : scriptedModel(script);
  const learned = await learn({
    model,
    events: eventsOf(turns),
    earlier: eventsOf(earlier, 1000),
    profiles: fields ? [{ schema: compileProfile("p", { type: "object", properties: fields }), values }] : [],
    config: {},
    consolidate: true,
    verbatim: false,
    known: {
      factsLike: async (_, limit) =>
        facts.slice(0, limit).map((text, index) => ({ id: `f${index + 1}`, text, saidAt: 0, similarity, earlier: [] })),
      turnsLike: async () => [],
      retired: [],
      entitiesIn: async () => [],
    },
    ...rest,
  });
  return { ...learned, model, kept: learned.proposals.map(({ fragment }) => fragment) };
}
