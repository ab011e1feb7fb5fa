import { z } from "zod";
import { claimOpShape } from "../../core/claim.ts";
import type { Json } from "../../core/json.ts";
import { ask, fitting, roomFor, windowTooSmall } from "../ask.ts";
import { groundRetraction } from "../ground/facts.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import { type FieldState, groundField, pathOf } from "../ground/profile.ts";
import { type Citation, citationsShape } from "../ground/quotes.ts";
import { isEmpty } from "../ground/values.ts";
import type { LearnInput } from "../input.ts";
import { type Passage, windowsOf } from "../passages.ts";
import { type Brief, extractPrompt, extractVersion, shownEntity } from "../prompts/extract.ts";
import { listIn, readReply } from "../reply.ts";
import { Checks } from "./checks.ts";
import {
  attributeShape,
  checkFact,
  checkLoneAttribute,
  factShape,
  factsWithIds,
  idsShape,
  optional,
  type Shown,
} from "./facts.ts";
import { unconfirmed } from "./judge.ts";

const retractionShape = z.object({
  quotes: citationsShape,
  text: z.string(),
  forget: optional(z.boolean()),
  changes: idsShape,
});
const fieldShape = z.object({
  quotes: citationsShape,
  field: z.string(),
  op: claimOpShape.or(z.literal("forget")).optional(),
  value: z.custom<Json>().optional(),
});

/** The model is shown every current fact while there are at most `all`, and else the `nearest`. */
const knownFacts = { all: 60, nearest: 12, tokens: 1200 };
const entityTokens = 200;

/** Asks a capable model for claims, a window at a time, and checks each. All that pass still need a second look. */
export async function extract(input: LearnInput, passages: Passage[], fields: FieldState[]): Promise<Findings> {
  const { model, config } = input;
  const facts = config.facts ?? true;
  const wanted = { facts, entities: config.entities ?? facts, fields: fields.filter(({ field }) => !field.readOnly) };
  const findings: Findings[] = [];
  for (const { brief, room } of plan(input, { ...wanted, config, terse: false })) {
    for (const window of windowsOf(passages, room)) {
      if (!window.some(({ event }) => event.role === "user")) continue;
      const shown = await whatIsKnown(input, brief, window, room);
      const entities = fitting(shown.entities ?? [], Math.min(entityTokens, room / 10), (entity) =>
        JSON.stringify(shownEntity(entity)),
      );
      const reply = await ask(
        input,
        extractPrompt(brief, window, { facts: shown.facts, entities }, model.contextTokens),
      );
      findings.push(checkReply(reply, brief, window, fields, shown));
    }
  }
  const { drafts, rejected } = merged(findings);
  return {
    drafts: drafts.map((draft) =>
      draft.retracts && !draft.proposal.forget ? draft : { ...draft, doubt: draft.doubt ?? unconfirmed },
    ),
    rejected,
  };
}

async function whatIsKnown(
  { known, consolidate }: LearnInput,
  brief: Brief,
  window: Passage[],
  room: number,
): Promise<Shown> {
  const said = window.filter(({ fresh, event }) => fresh && event.role === "user").map(({ text }) => text);
  const wanted = brief.facts && !brief.terse && consolidate;
  const current = wanted ? await known.factsLike(said.join("\n"), knownFacts.all + 1) : [];
  const nearest = current.length > knownFacts.all ? current.slice(0, knownFacts.nearest) : current;
  const facts = fitting(nearest, Math.min(knownFacts.tokens, room / 2), ({ text }) => `"1":"${text}"`);
  return {
    config: brief.config,
    // Oldest first, so that the list's beginning stays the same from one pass to the next and can be cached.
    facts: facts.toSorted((a, b) => a.saidAt - b.saidAt || (a.text < b.text ? -1 : 1)),
    allFacts: wanted && facts.length === current.length,
    entities: brief.entities ? await known.entitiesIn(window.map(({ text }) => text).join("\n")) : undefined,
  };
}

/** One call if the window allows: else shorter instructions, and at last a call for each part of the work. */
function plan(input: LearnInput, brief: Brief): { brief: Brief; room: number }[] {
  const { facts, entities, fields } = brief;
  if (!facts && !entities && fields.length === 0) return [];
  for (const [terse, least] of [
    [false, 200],
    [true, 70],
  ] as const) {
    const fixed = extractPrompt({ ...brief, terse }, [], { facts: [], entities: [] }, input.model.contextTokens);
    const room = roomFor(input.model, fixed, facts && !terse ? 0.35 : 0.5);
    if (room >= least) return [{ brief: { ...brief, terse }, room }];
  }
  if (Number(facts || entities) + fields.length === 1) throw windowTooSmall(input.model);
  const only = (part: Partial<Brief>) => plan(input, { ...brief, facts: false, entities: false, fields: [], ...part });
  const half = Math.ceil(fields.length / 2);
  if (facts || entities) return [...only({ facts, entities }), ...only({ fields })];
  return [...only({ fields: fields.slice(0, half) }), ...only({ fields: fields.slice(half) })];
}

function checkReply(text: string, brief: Brief, window: Passage[], fields: FieldState[], shown: Shown): Findings {
  const reply = readReply(text, ["facts", "retractions", "attributes", "profile"]);
  const each = <Item extends { quotes: Citation[] }>(
    key: string,
    shape: z.ZodType<Item>,
    describe: (item: Item) => [target: string, fragment: Json | undefined] | undefined,
    check: (item: Item, checks: Checks) => Findings,
  ) =>
    listIn(reply, key).map((raw) => {
      const item = shape.safeParse(raw).data;
      if (!item)
        return refused(
          key === "profile" ? key : key === "attributes" ? "entity" : "fact",
          raw,
          "It lacks a quote, or is not in the form asked for.",
        );
      const described = describe(item);
      if (!described) return merged([]);
      const evidence = Checks.find(item.quotes, window);
      return evidence instanceof Checks
        ? check(item, evidence)
        : refused(...described, evidence.reason, item.quotes[0]?.text);
    });

  return merged([
    ...each(
      "profile",
      fieldShape,
      ({ field, op, value }) => (op !== "clear" && op !== "forget" && isEmpty(value) ? undefined : [field, value]),
      ({ field: path, op, value }, checks) => {
        const unqualified = fields.filter(({ field }) => field.name === path);
        const state =
          fields.find((one) => pathOf(one) === path) ?? (unqualified.length === 1 ? unqualified[0] : undefined);
        if (!state) return refused(path, value, "No schema has this field.", checks.text);
        if (!state.field.readOnly && !brief.fields.includes(state)) return merged([]);
        return groundField(
          state,
          op === "forget" ? { op: "clear", forget: true } : { op, value },
          checks,
          extractVersion,
        );
      },
    ),
    ...each(
      "facts",
      factShape,
      ({ text }) => (brief.facts ? ["fact", text] : undefined),
      (fact, checks) => checkFact(fact, checks, shown),
    ),
    ...each(
      "retractions",
      retractionShape,
      ({ text }) => (brief.facts ? ["fact", text] : undefined),
      ({ text, forget = false, changes }, checks) => {
        const { drafts } = groundRetraction(text, forget, checks, extractVersion);
        const named = { facts: factsWithIds(shown, changes), sawAll: shown.allFacts };
        return { drafts: drafts.map((draft) => ({ ...draft, changes: named })), rejected: [] };
      },
    ),
    ...each(
      "attributes",
      attributeShape.extend({ quotes: citationsShape }),
      ({ entity }) => (brief.entities ? ["entity", entity] : undefined),
      (attribute, checks) => checkLoneAttribute(attribute, checks, shown),
    ),
  ]);
}
