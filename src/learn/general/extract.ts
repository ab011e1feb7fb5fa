import { z } from "zod";
import { claimOpShape } from "../../core/claim.ts";
import type { Json } from "../../core/json.ts";
import { type Entity, entityTypeShape } from "../../core/memory.ts";
import { ask, fitting, roomFor, windowTooSmall } from "../ask.ts";
import { groundEntity } from "../ground/entities.ts";
import { type Citation, citationsShape } from "../ground/evidence.ts";
import { groundFact, groundRetraction } from "../ground/facts.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import { type FieldState, groundField, pathOf } from "../ground/profile.ts";
import { Evidence } from "../ground/support.ts";
import { isEmpty } from "../ground/values.ts";
import type { LearnInput } from "../input.ts";
import { type Passage, windowsOf } from "../passages.ts";
import { type Brief, extractPrompt, extractVersion } from "../prompts/extract.ts";
import { listIn, readReply } from "../reply.ts";

const optional = <Shape extends z.ZodType>(shape: Shape) => shape.optional().catch(undefined);
const names = optional(z.union([z.array(z.string()), z.string().transform((one) => [one])]));
const factShape = z.object({ quotes: citationsShape, text: z.string(), topics: names });
const entityShape = z.object({
  quotes: citationsShape,
  name: z.string().nullable(),
  type: optional(entityTypeShape),
  aliases: names,
  attributes: optional(
    z
      .array(z.object({ key: z.string(), value: z.custom<Json>() }))
      .transform((pairs) => Object.fromEntries(pairs.map(({ key, value }) => [key, value]))),
  ),
});
const fieldShape = z.object({
  quotes: citationsShape,
  field: z.string(),
  op: claimOpShape.optional(),
  value: z.custom<Json>().optional(),
});

/** Asks a capable model for claims, a window at a time, and checks each. */
export async function extract(input: LearnInput, passages: Passage[], fields: FieldState[]): Promise<Findings> {
  const { model, config } = input;
  const facts = config.facts ?? true;
  const wanted = { facts, entities: config.entities ?? facts, fields: fields.filter(({ field }) => !field.readOnly) };
  const findings: Findings[] = [];
  for (const { brief, room } of plan(input, { ...wanted, config, terse: false })) {
    for (const window of windowsOf(passages, room)) {
      if (!window.some(({ event }) => event.role === "user")) continue;
      const named = brief.entities ? await input.known.entitiesIn(window.map(({ text }) => text).join("\n")) : [];
      const hints = fitting(named, room / 4, ({ name, aliases, attributes }) =>
        JSON.stringify({ name, aliases, keys: Object.keys(attributes) }),
      );
      const reply = await ask(input, extractPrompt(brief, window, hints, model.contextTokens));
      findings.push(groundReply(reply, brief, window, fields, named));
    }
  }
  return merged(findings);
}

/** One call if the window allows: else shorter instructions, and at last a call for each part of the work. */
function plan(input: LearnInput, brief: Brief): { brief: Brief; room: number }[] {
  const { facts, entities, fields } = brief;
  if (!facts && !entities && fields.length === 0) return [];
  for (const [terse, least] of [
    [false, 200],
    [true, 70],
  ] as const) {
    const room = roomFor(input.model, extractPrompt({ ...brief, terse }, [], [], input.model.contextTokens));
    if (room >= least) return [{ brief: { ...brief, terse }, room }];
  }
  if (Number(facts) + Number(entities) + fields.length === 1) throw windowTooSmall(input.model);
  const only = (part: Partial<Brief>) => plan(input, { ...brief, facts: false, entities: false, fields: [], ...part });
  const half = Math.ceil(fields.length / 2);
  if (fields.length === 0) return [...only({ facts }), ...only({ entities })];
  if (facts || entities) return [...only({ facts, entities }), ...only({ fields })];
  return [...only({ fields: fields.slice(0, half) }), ...only({ fields: fields.slice(half) })];
}

function groundReply(
  text: string,
  brief: Brief,
  window: Passage[],
  fields: FieldState[],
  entities: Entity[],
): Findings {
  const reply = readReply(text, ["facts", "retractions", "entities", "profile"]);
  const each = <Item extends { quotes: Citation[] }>(
    key: string,
    shape: z.ZodType<Item>,
    describe: (item: Item) => [target: string, fragment: Json | undefined] | undefined,
    ground: (item: Item, evidence: Evidence) => Findings,
  ) =>
    listIn(reply, key).map((raw) => {
      const item = shape.safeParse(raw).data;
      if (!item)
        return refused(
          key === "profile" ? key : key === "entities" ? "entity" : "fact",
          raw,
          "It lacks a quote, or is not in the form asked for.",
        );
      const described = describe(item);
      if (!described) return merged([]);
      const evidence = Evidence.find(item.quotes, window);
      return evidence instanceof Evidence
        ? ground(item, evidence)
        : refused(...described, evidence.reason, item.quotes[0]?.text);
    });

  return merged([
    ...each(
      "profile",
      fieldShape,
      ({ field, op, value }) => (op !== "clear" && isEmpty(value) ? undefined : [field, value]),
      (change, evidence) => {
        const unqualified = fields.filter(({ field }) => field.name === change.field);
        const state =
          fields.find((one) => pathOf(one) === change.field) ?? (unqualified.length === 1 ? unqualified[0] : undefined);
        if (!state) return refused(change.field, change.value, "No schema has this field.", evidence.text);
        return state.field.readOnly || brief.fields.includes(state)
          ? groundField(state, change, evidence, extractVersion)
          : merged([]);
      },
    ),
    ...each(
      "retractions",
      factShape,
      (fact) => (brief.facts ? ["fact", fact.text] : undefined),
      (fact, evidence) => groundRetraction(fact.text, evidence, extractVersion),
    ),
    ...each(
      "facts",
      factShape,
      (fact) => (brief.facts ? ["fact", fact.text] : undefined),
      (fact, evidence) => groundFact(fact, evidence, brief.config, extractVersion),
    ),
    ...each(
      "entities",
      entityShape,
      ({ name }) => (brief.entities ? ["entity", name] : undefined),
      (entity, evidence) => groundEntity(entity, evidence, entities, extractVersion),
    ),
  ]);
}
