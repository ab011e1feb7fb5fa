import { isJsonObject, type JsonObject } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { type Entity, type EntityType, selfEntity } from "../../core/memory.ts";
import { comparable, storable } from "../../core/text.ts";
import { draftOf, type Findings, merged, refused } from "./findings.ts";
import type { Evidence } from "./support.ts";
import { sift, spoken } from "./values.ts";

export interface EntityClaim {
  /** Null is the user. */
  name: string | null;
  type?: EntityType;
  aliases?: string[];
  attributes?: JsonObject;
}

export function groundEntity(claim: EntityClaim, evidence: Evidence, known: Entity[], prompt: string): Findings {
  const { type } = claim;
  const name = claim.name === null || /^(self|(the )?user|i|me)$/i.test(claim.name.trim()) ? null : claim.name.trim();
  const names = (entity: Entity) => [entity.name, ...entity.aliases];
  const stored = known.find((entity) =>
    name === null ? entity.id === selfEntity : names(entity).map(comparable).includes(comparable(name)),
  );
  const mentioned = (text: string) =>
    text.length <= limits.nameLength && !evidence.fault(text, { as: "mention", label: "name" });
  if (
    name !== null &&
    ![name, ...(stored ? names(stored) : [])].some((text) => mentioned(text) || evidence.quoteName(text))
  ) {
    return refused("entity", name, "The user did not say that name.", evidence.text);
  }

  const aliases = (claim.aliases ?? []).map((alias): Findings => {
    if (name === null || comparable(alias) === comparable(name)) return merged([]);
    if (!mentioned(alias)) return refused("entity", alias, "Its quote does not say that name.", evidence.text);
    const target = { kind: "alias", name, type } as const;
    return {
      drafts: [draftOf("entity", { target, op: "add", fragment: alias.trim(), prompt }, evidence)],
      rejected: [],
    };
  });

  const attributes = Object.entries(claim.attributes ?? {}).map(([key, value]): Findings => {
    const attribute = storable(spoken(key))
      .trim()
      .replace(/[\s-]+/g, "_");
    if (!/^[\p{L}\p{N}][\p{L}\p{N}\p{M}_]{0,63}$/u.test(attribute))
      return refused("entity", value, "Its attribute has no usable name.");
    const sifted = sift(
      value,
      { name: attribute, schema: {}, held: undefined, as: name === null ? "own" : "value" },
      evidence,
    );
    const refusals = merged(sifted.refused.map((item) => refused("entity", item.value, item.reason, evidence.text)));
    const fragment = sifted.value;
    if (fragment === undefined) return refusals;
    const op = Array.isArray(fragment) || isJsonObject(fragment) ? "add" : "set";
    const draft = draftOf(
      "entity",
      { target: { kind: "entity", name, type, attribute }, op, fragment, prompt },
      evidence,
    );
    const statement = `${name ?? "The user"} has ${spoken(attribute)}: ${JSON.stringify(fragment)}`;
    if (sifted.doubt) draft.doubt = { reason: sifted.doubt, claim: statement };
    return { ...refusals, drafts: [draft] };
  });
  return merged([...attributes, ...aliases]);
}
