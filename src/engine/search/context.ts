import { plainText } from "../../core/json.ts";
import { groupBy } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { comparable } from "../../core/text.ts";
import type { Headings } from "../../recall/context/headings.ts";
import { type Context, type Line, lineOfHit } from "../../recall/context/lines.ts";
import { relevantOnly, withoutRepeats } from "../../recall/context/select.ts";
import { findScope } from "../../store/scopes.ts";
import { readQuotes, readRecentEvents } from "../../store/search/found.ts";
import type { ScopeRef } from "../engine.ts";
import { entitiesIn } from "../kinds/entity.ts";
import { readProfiles } from "../kinds/profile.ts";
import { type Found, foundEvent, noteRecalled, type Ranked } from "./found.ts";
import { distinctScopes, findRanked } from "./search.ts";

export interface ContextRequest {
  query: string;
  alsoRead: Scope[];
  collections: string[];
  maxTokens: number;
  recent: number;
  headings: Headings;
  limit?: number;
  /** Limits the relevant section. */
  since?: number;
  minSimilarity?: number;
  excludeSession?: string;
  rerank?: boolean;
}

/** A short line is about this long, so more candidates than the budget over this would not fit. */
const tokensPerLine = 25;
const mostRelevant = 200;
const mostProcedures = 3;

export async function buildContext(ref: ScopeRef, request: ContextRequest): Promise<Context> {
  const { query, maxTokens, headings } = request;
  const limit = request.limit ?? Math.min(mostRelevant, Math.ceil(maxTokens / tokensPerLine));
  const refs = distinctScopes([ref.scope, ...request.alsoRead]).map((scope) => ({ ...ref, scope }));
  const [profile, entities, recent, found] = await Promise.all([
    Promise.all(refs.map(profileLines)).then((lines) => reconciled(lines.flat())),
    Promise.all(refs.map((each) => entityLines(each, query))).then((lines) => lines.flat()),
    recentEvents(ref, request),
    relevantHits(ref, request, limit),
  ]);

  // An agent often records a message and then asks with it, which shows nothing about what is relevant.
  const isQuery = ({ pk, hit }: Found) =>
    hit.kind === "event" && recent.some((turn) => turn.pk === pk) && comparable(hit.text) === comparable(query);
  const ranked = request.minSimilarity === undefined ? relevantOnly(found.filter((each) => !isQuery(each))) : found;
  const listed = (hit: Found["hit"]) =>
    hit.kind === "entity" &&
    entities.some(({ item }) => item.id === hit.subject && scopeKey(item.scope) === scopeKey(hit.scope));
  const procedures = ranked.filter(({ hit }) => hit.kind === "procedure").slice(0, mostProcedures);
  const others = ranked.filter(({ hit }) => hit.kind !== "procedure" && !listed(hit));
  const relevant = withoutRepeats(others, recent, limit);

  const sources = new Map<Line, Found>();
  const linesOf = (list: (Found | Ranked)[]) =>
    list.map((each) => {
      const line = lineOfHit(each, headings, "candidate" in each ? each.candidate.focus : undefined);
      sources.set(line, each);
      return line;
    });
  const sections = {
    profile,
    entities,
    procedures: linesOf(procedures),
    documents: linesOf(relevant.filter(({ hit }) => hit.kind === "document")),
    relevant: linesOf(relevant.filter(({ hit }) => hit.kind !== "document")),
    recent: linesOf(recent),
  };
  // The tokenizer is slow to load, and most commands never need it.
  const { pack } = await import("../../recall/context/pack.ts");
  const { context, shown } = pack(sections, { query, maxTokens, headings });
  // Being recent is not being recalled, or the last turns of an idle scope would never be archived.
  const recalled = new Set<Found>([...procedures, ...relevant]);
  noteRecalled(
    ref.engine,
    shown.flatMap((line) => sources.get(line) ?? []).filter((each) => recalled.has(each)),
  );
  return context;
}

async function relevantHits(ref: ScopeRef, request: ContextRequest, limit: number): Promise<Ranked[]> {
  if (limit === 0 || !request.query.trim()) return [];
  return findRanked(ref, {
    ...request,
    limit: limit + request.recent,
    kinds: ["event", "fact", "entity", "procedure", "summary", "document"],
    excludeRole: "system",
  });
}

/** The scope's own newest turns, newest first. */
async function recentEvents(ref: ScopeRef, { recent, excludeSession }: ContextRequest): Promise<Found[]> {
  const { store, clock } = ref.engine;
  const scope = recent > 0 ? await findScope(store.db, { bank: ref.bank, key: scopeKey(ref.scope) }) : undefined;
  if (!scope) return [];
  // Some may hold nothing but a recalled block.
  const query = { scopePk: scope.pk, limit: 2 * recent + 10, now: clock.now(), excludeSession };
  const rows = (await readRecentEvents(store.db, query)).filter((row) => foundEvent(row, ref.scope).hit.text.trim());
  const kept = rows.slice(0, recent);
  const quotes = groupBy(
    await readQuotes(
      store,
      kept.map(({ pk }) => pk),
    ),
    (quote) => quote.eventPk,
  );
  return kept.map((row) => foundEvent(row, ref.scope, quotes.get(row.pk)));
}

async function profileLines(ref: ScopeRef): Promise<Line[]> {
  const profiles = Object.entries(await readProfiles(ref)).filter(([, fields]) => Object.keys(fields).length > 0);
  return profiles.flatMap(([id, fields]) =>
    Object.entries(fields).map(([field, value]) => ({
      key: JSON.stringify([scopeKey(ref.scope), id, field]),
      label: profiles.length > 1 ? `${id}.${field}:` : `${field}:`,
      item: { kind: "profile" as const, id, field, scope: ref.scope, text: plainText(value) },
    })),
  );
}

/** A field on which scopes agree is shown once. Where they differ, each line says whose it is. */
function reconciled(lines: Line[]): Line[] {
  return [...groupBy(lines, ({ item }) => JSON.stringify([item.id, item.field])).values()].flatMap((versions) => {
    if (versions.every(({ item }) => item.text === versions[0]?.item.text)) return versions.slice(0, 1);
    return versions.map((line) => {
      const owner = Object.entries(line.item.scope).map((pair) => pair.join("="));
      return { ...line, label: `[${owner.join(", ")}] ${line.label}` };
    });
  });
}

async function entityLines(ref: ScopeRef, query: string): Promise<Line[]> {
  const entities = (await entitiesIn(ref, query)).filter(({ attributes }) => Object.keys(attributes).length > 0);
  return entities.map(({ id, name, aliases, attributes }) => ({
    key: JSON.stringify([scopeKey(ref.scope), id]),
    label: id === selfEntity || aliases.length === 0 ? `${name}:` : `${name} (${aliases.join(", ")}):`,
    item: { kind: "entity" as const, id, scope: ref.scope, text: plainText(attributes) },
  }));
}
