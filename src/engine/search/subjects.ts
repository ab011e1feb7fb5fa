// The lines of a context that are read whole and not searched for: the profile, and entities with their relations.

import type { Entity } from "../../core/entity.ts";
import { plainText } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import type { Line } from "../../recall/context/lines.ts";
import type { Found } from "../../recall/hit.ts";
import type { Query } from "../../recall/query.ts";
import { wordsOf } from "../../recall/text/words.ts";
import type { ScopeRef } from "../engine.ts";
import { entitiesIn } from "../kinds/entity.ts";
import { readProfiles } from "../kinds/profile.ts";

/** A field on which scopes agree is shown once. Where they differ, each line says whose it is. */
export async function profileLines(ref: ScopeRef, scopes: { scope: Scope }[]): Promise<Line[]> {
  const lines = (await Promise.all(scopes.map(({ scope }) => fieldLines({ ...ref, scope })))).flat();
  return [...groupBy(lines, ({ item }) => JSON.stringify([item.id, item.field])).values()].flatMap((versions) => {
    if (versions.every(({ item }) => item.text === versions[0]?.item.text)) return versions.slice(0, 1);
    return versions.map((line) => {
      const owner = Object.entries(line.item.scope).map((pair) => pair.join("="));
      return { ...line, label: `[${owner.join(", ")}] ${line.label}` };
    });
  });
}

async function fieldLines(ref: ScopeRef): Promise<Line[]> {
  const profiles = Object.entries(await readProfiles(ref)).filter(([, fields]) => Object.keys(fields).length > 0);
  return profiles.flatMap(([id, fields]) =>
    Object.entries(fields).map(([field, value]) => ({
      key: JSON.stringify([scopeKey(ref.scope), id, field]),
      label: profiles.length > 1 ? `${id}.${field}:` : `${field}:`,
      item: { kind: "profile" as const, id, field, scope: ref.scope, text: plainText(value) },
    })),
  );
}

type Related = Entity & { scope: Scope; names: string[] };

const steps = 2;
const mostEntities = 12;

/** The user, the entities that the query and then its best hits name, and those that their attributes name in turn. */
export async function relatedEntities(
  ref: ScopeRef,
  scopes: { scope: Scope }[],
  query: Query,
  best: Found[],
): Promise<Related[]> {
  const asked = `${query.text}\n${(query.background?.weight ?? 0) >= 0.5 ? query.background?.text : ""}`;
  const hits = best
    .filter(({ hit }) => !hit.outdated && hit.text.length < 500)
    .slice(0, 3)
    .map(({ hit }) => hit.text);
  const inScope = async (scope: Scope) => {
    const found = new Map<string, Entity>();
    let text = [asked, ...hits].join("\n");
    for (let step = 0; step <= steps && text && found.size < mostEntities; step++) {
      const added = (await entitiesIn({ ...ref, scope }, text)).filter(({ id }) => !found.has(id));
      const isAsked = ({ name }: Entity) => Number(asked.toLowerCase().includes(name.toLowerCase()));
      for (const entity of added.sort((a, b) => isAsked(b) - isAsked(a))) found.set(entity.id, entity);
      text = added
        .flatMap(({ id, attributes }) => (id === selfEntity ? [] : Object.values(attributes).map(plainText)))
        .join("\n");
    }
    return [...found.values()].map((entity) => ({
      ...entity,
      scope,
      names: entity.id === selfEntity ? [] : [entity.name, ...entity.aliases],
    }));
  };
  return (await Promise.all(scopes.map(({ scope }) => inScope(scope)))).flat();
}

/** A line for each entity, without what the facts state. `isShown` tells an attribute's hit that needs no line of its own. */
export function entityLines(entities: Related[], facts: Found[]): { lines: Line[]; isShown(found: Found): boolean } {
  const isStated = (value: string, name: string) => {
    const words = wordsOf(value).map((word) => word.slice(0, 5));
    const states = (text: string) =>
      3 * words.filter((word) => text.toLowerCase().includes(word)).length >= 2 * words.length;
    return value.length > 1 && words.length > 0 && facts.some(({ hit }) => hit.text.includes(name) && states(hit.text));
  };
  const lines = entities.flatMap(({ id, name, aliases, attributes, scope }) => {
    const shown = Object.entries(attributes).filter(
      ([, value]) => !isStated(plainText(value), id === selfEntity ? "" : name),
    );
    if (shown.length === 0) return [];
    return {
      key: JSON.stringify([scopeKey(scope), id]),
      label: id === selfEntity || aliases.length === 0 ? `${name}:` : `${name} (${aliases.join(", ")}):`,
      item: { kind: "entity" as const, id, scope, text: plainText(Object.fromEntries(shown)) },
    };
  });
  const isShown = ({ hit }: Found) => {
    if (hit.kind !== "entity") return false;
    const [name = "", value = ""] = hit.text.split(`, ${hit.field}: `);
    const listed = entities.some(
      ({ id, merged, scope }) => [id, ...merged].includes(hit.subject ?? "") && scopeKey(scope) === scopeKey(hit.scope),
    );
    return listed || isStated(value, name);
  };
  return { lines, isShown };
}
