import { z } from "zod";
import type { LearningConfig } from "../../core/bank.ts";
import { sameValue } from "../../core/claim.ts";
import type { Entity } from "../../core/entity.ts";
import type { Json } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { unique } from "../../core/lists.ts";
import { entityTypeShape } from "../../core/memory.ts";
import type { FactAttribute, Proposal } from "../../core/proposal.ts";
import { comparable } from "../../core/text.ts";
import { groundFact } from "../ground/facts.ts";
import { type Draft, draftOf, type Findings, merged, refused } from "../ground/findings.ts";
import { citationsShape, locate } from "../ground/quotes.ts";
import { sift, spoken } from "../ground/values.ts";
import type { KnownFact } from "../input.ts";
import { hasLexicon, isNear, readWords } from "../language/words.ts";
import { extractVersion } from "../prompts/extract.ts";
import type { Checks } from "./checks.ts";

export const optional = <Shape extends z.ZodType>(shape: Shape) => shape.optional().catch(undefined);
const texts = optional(z.union([z.array(z.string()), z.string().transform((one) => [one])]));
export const idsShape = z.array(z.coerce.number()).catch([]);

export const attributeShape = z.object({
  entity: z.string().trim().nullable(),
  type: optional(entityTypeShape),
  key: z.string(),
  value: z.custom<Json>(),
});

export const factShape = z.object({
  quotes: citationsShape,
  text: z.string(),
  topics: texts,
  on: optional(z.string()),
  until: optional(z.string()),
  standing: optional(z.boolean()),
  cues: texts,
  changes: idsShape,
  uses: idsShape,
  attributes: z.array(optional(attributeShape)).catch([]),
});

/** What the model was shown of the scope. */
export interface Shown {
  config: LearningConfig;
  /** Its ids for them count from 1. */
  facts: KnownFact[];
  allFacts: boolean;
  /** Undefined when entities are not wanted. */
  entities: Entity[] | undefined;
}

const mostCues = 6;
const longestCue = 40;

export const factsWithIds = ({ facts }: Shown, ids: number[]) => unique(ids).flatMap((id) => facts[id - 1] ?? []);

/** Checks a fact and each of its parts. A part that fails is left out, and the fact stands without it. */
export function checkFact(fact: z.output<typeof factShape>, checks: Checks, shown: Shown): Findings {
  if (/[?？؟]\s*$/.test(fact.text)) return refused("fact", fact.text.slice(0, 500).toWellFormed(), "It is a question.");
  checks.mayBorrow(shown.facts, factsWithIds(shown, fact.uses));
  const dated = { ...fact, happenedOn: fact.on, endsOn: fact.until };
  const grounded = groundFact(dated, checks, shown.config, extractVersion);
  const [checked] = grounded.drafts;
  // Saying a known fact again without its words, as on "same job as ever", is neither a claim nor a loss.
  if (!checked) return shown.facts.some(({ text }) => sameValue(text, fact.text)) ? merged([]) : grounded;

  const text = String(checked.proposal.fragment);
  const parts = fact.attributes.flatMap((attribute) =>
    attribute && shown.entities ? checkAttribute(attribute, checks, shown.entities, text) : [],
  );
  const attributes = parts.flatMap(({ attribute }) => attribute ?? []);
  const cues = unique(fact.cues?.map((cue) => cue.trim()) ?? [])
    .filter((cue) => cue && cue.length <= longestCue && !checks.leaks(cue, text))
    .slice(0, mostCues);
  const memories = [...checks.borrowed].map(({ id }) => id);
  const proposal = {
    ...checked.proposal,
    ...(fact.standing && checks.isUsersOwn(text) && { standing: true }),
    ...(cues.length > 0 && { cues }),
    ...(attributes.some(({ key }) => key !== "alias") && {
      attributes: attributes.filter(({ key }) => key !== "alias"),
    }),
    ...(memories.length > 0 && { inputs: { memories } }),
  };
  // An attribute may have added a quote, so they are gathered again.
  const draft: Draft = {
    ...draftOf("fact", proposal, checks),
    doubt: checked.doubt,
    changes: { facts: factsWithIds(shown, fact.changes), sawAll: shown.allFacts },
  };
  draft.aliases = attributes
    .filter(({ key }) => key === "alias")
    .map((alias) => ({ ...draftOf("entity", claimOf(alias), checks).proposal, inputs: proposal.inputs }));
  return merged([{ drafts: [draft], rejected: [] }, ...parts.map(({ refusals }) => refusals)]);
}

/** An attribute with no fact behind it, as in a bank that keeps entities and no facts. */
export function checkLoneAttribute(claim: z.output<typeof attributeShape>, checks: Checks, shown: Shown): Findings {
  const { attribute, refusals } = checkAttribute(claim, checks, shown.entities ?? [], "");
  if (!attribute) return refusals;
  const draft = draftOf("entity", claimOf(attribute), checks);
  draft.claim = { of: attribute.entity ?? undefined, field: spoken(attribute.key), value: attribute.value };
  return { ...refusals, drafts: [draft] };
}

function claimOf({ entity: name, type, key, value }: FactAttribute): Omit<Proposal, "quotes"> {
  const alias = key === "alias" && name !== null;
  return {
    target: alias ? { kind: "alias", name, type } : { kind: "entity", name, type, attribute: key },
    op: alias || typeof value === "object" ? "add" : "set",
    fragment: value,
    prompt: extractVersion,
  };
}

function checkAttribute(
  claim: z.output<typeof attributeShape>,
  checks: Checks,
  known: Entity[],
  fact: string,
): { attribute?: FactAttribute; refusals: Findings } {
  const refuse = (value: Json, reason: string) => ({ refusals: refused("entity", value, reason, checks.text) });
  const entity = !claim.entity || /^(self|(the )?user|i|me)$/i.test(claim.entity) ? null : claim.entity;
  const key = spoken(claim.key)
    .trim()
    .replace(/[\s-]+/g, "_");
  if (!/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_]{0,63}$/u.test(key))
    return refuse(claim.value, "Its attribute has no usable name.");

  if (entity !== null) {
    const names = known
      .map(({ name, aliases }) => [name, ...aliases])
      .find((all) => all.some((name) => comparable(name) === comparable(entity)));
    const said = (name: string) => locate(name, fact) || checks.hasName(name) || isDescribedIn(fact, name);
    if (entity.length > limits.nameLength || ![entity, ...(names ?? [])].some(said))
      return refuse(entity, "The user did not say that name.");
  }
  if (key === "alias") {
    const alias = String(claim.value).trim();
    if (entity === null || comparable(alias) === comparable(entity)) return { refusals: merged([]) };
    if (alias.length > limits.nameLength || !locate(alias, checks.text))
      return refuse(alias, "Its quote does not say that name.");
  }
  // What the fact itself says has been checked with it. A plain word for what it says is left to the second look.
  const word = typeof claim.value === "string" ? claim.value : "";
  const rewords = fact !== "" && /^[^\p{Lu}\p{N}@]{1,40}$/u.test(word) && (key === "relation" || !hasLexicon(fact));
  const sifted =
    rewords || locate(word, fact)
      ? { value: claim.value, refused: [] }
      : sift(claim.value, { name: key, schema: {}, held: undefined, as: "value" }, checks);
  const refusals = merged(sifted.refused.map(({ value, reason }) => refuse(value, reason).refusals));
  return sifted.value === undefined
    ? { refusals }
    : { refusals, attribute: { entity, type: entity === null ? undefined : claim.type, key, value: sifted.value } };
}

/** Whether a fact speaks of something unnamed, such as "my child", in a language whose possessives and cases code cannot read. */
function isDescribedIn(fact: string, description: string): boolean {
  const [noun] = readWords(description).sort((a, b) => b.form.length - a.form.length);
  if (!noun || hasLexicon(fact) || /[\p{Lu}\p{N}]/u.test(description)) return false;
  return readWords(fact).some((word) => isNear(word, noun));
}
