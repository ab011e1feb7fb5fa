import { limits } from "../../core/limits.ts";
import type { Scope } from "../../core/scope.ts";
import { formatTime } from "../../core/time.ts";
import type { Ranked } from "../../recall/candidate.ts";
import type { Headings } from "../../recall/context/headings.ts";
import { type Context, keyOf } from "../../recall/context/lines.ts";
import { gist, isConvincing, relevantOnly, selectLines } from "../../recall/context/select.ts";
import { type Found, isToolCall } from "../../recall/hit.ts";
import { asksAboutThePast, hasSubject, type Message, readQuery, shownText } from "../../recall/query.ts";
import { type FoundEvent, hasArchived, readFacts, readRecentEvents } from "../../store/search/found.ts";
import type { Store } from "../../store/store.ts";
import type { ScopeRef } from "../engine.ts";
import { utcOffsetOf } from "./asked-time.ts";
import { type HitReader, noteRecalled } from "./found.ts";
import { findRanked, type Prepared, prepare, readersOf } from "./search.ts";
import { entityLines, profileLines, relatedEntities } from "./subjects.ts";

export interface ContextRequest {
  /** The last few messages, which make the query. */
  messages: Message[];
  /** The newest of them as they were written, tools' results included. */
  verbatim: string;
  /** The texts that the prompt already holds. They are not shown again. */
  inPrompt: string[];
  alsoRead: Scope[];
  collections: string[];
  maxTokens: number;
  recent?: number;
  headings: Headings;
  limit?: number;
  /** Limits what is relevant. */
  since?: number;
  minSimilarity?: number;
  excludeSession?: string;
  rerank?: boolean;
}

/** How many tokens the shortest lines take, so that no more are read than could fit. */
const tokensPer = { hit: 40, statement: 18, fact: 10 };
const mostLines = 200;
const defaultRecent = 5;
/** An archive of up to this many entries costs little, and is always read. */
const smallArchive = 5000;

let packing: Promise<typeof import("../../recall/context/pack.ts")> | undefined;

export async function buildContext(ref: ScopeRef, request: ContextRequest): Promise<Context> {
  const { store, clock } = ref.engine;
  const { maxTokens, headings, limit = mostLines } = request;
  const readers = readersOf(ref, request.alsoRead);
  const inPrompt = new Set(request.inPrompt.map((text) => gist({ text: shownText(text) })));
  const isInPrompt = (text: string) => inPrompt.size > 0 && inPrompt.has(gist({ text }));

  const own = readers[0] as HitReader;
  const latest = await latestTurns(store, own, request, isInPrompt);
  const utcOffset = utcOffsetOf(latest.read);
  const query = readQuery(
    request.messages,
    latest.read.flatMap(({ role, text }) => (role === "user" ? text : [])),
  );
  const factsOf = (standing: boolean, count: number) =>
    Promise.all(readers.map(async (reader) => reader.memories(await readFacts(store, reader.named, standing, count))));
  const [profile, standing, newest, recent, prepared] = await Promise.all([
    profileLines(ref, readers),
    factsOf(true, mostLines),
    factsOf(false, request.minSimilarity === undefined ? fitting(request, "fact") : 0),
    own.events(latest.shown),
    limit > 0 && hasSubject(query) ? prepare(ref, { ...request, query }, { readers, utcOffset }) : undefined,
  ]);

  // An agent often records a message and then asks with it, which shows nothing about what is relevant.
  const asked = new Set(request.messages.map(({ text }) => gist({ text })));
  const isAsked = ({ pk, hit }: Found) =>
    latest.read.some((turn) => turn.pk === pk) && asked.has(gist({ text: hit.text }));
  // The prompt also holds the tool calls between its messages.
  const opening = latest.read.findLast(({ text }) => isInPrompt(text));
  const isPromptCall = ({ hit, sequence }: Found) =>
    isToolCall(hit) && opening?.session === (hit.session ?? null) && sequence > opening.sequence;
  const isQuery = (each: Found) =>
    each.hit.kind === "event" && (isInPrompt(each.hit.text) || isAsked(each) || isPromptCall(each));
  const found = prepared ? await findHits(ref, request, prepared, isQuery) : [];
  const past = asksAboutThePast(query.text);
  const relevant = await withCorrections(
    request.minSimilarity === undefined ? relevantOnly(found) : found,
    readers,
    request,
  );

  const entities = await relatedEntities(ref, readers, query, relevant.filter(isConvincing));
  const names = entities.flatMap(({ names }) => names);
  const isRelated = ({ hit }: Found) => names.some((name) => hit.text.includes(name));
  const facts = [
    ...found.filter(({ hit }) => hit.kind === "fact"),
    ...(prepared && names.length > 0 ? await factsAbout(ref, request, prepared, names) : []),
    ...newest.flat().filter(({ hit }) => Date.parse(hit.time) >= (request.since ?? Number.NEGATIVE_INFINITY)),
  ].filter(({ hit }) => !hit.outdated);
  const { lines, isShown } = entityLines(entities, [...standing.flat(), ...facts]);

  const wording = { headings, utcOffset, today: formatTime(clock.now(), utcOffset).slice(0, 10) };
  const material = {
    relevant: relevant.filter((each) => !isShown(each)),
    standing: standing.flat(),
    facts,
    recent,
    limit,
    past,
    maxTokens,
    isRelated,
    query: query.text,
  };
  const queues = { ...selectLines(material, wording), profile, entities: lines };
  // The tokenizer is slow to load, and most commands never need it.
  packing ??= import("../../recall/context/pack.ts");
  const { pack } = await packing;
  const recentShare = request.recent === undefined ? 0.11 : 0.3;
  const { context, shown } = pack(queues, { ...wording, query: query.text, maxTokens, recentShare });
  // Being recent or filling room is not being recalled, or an idle scope would never be archived.
  const recalled = new Set(relevant.map(keyOf));
  noteRecalled(
    ref.engine,
    shown.flatMap((line) => (line.found && recalled.has(keyOf(line.found)) && line.found) || []),
  );
  return context;
}

function fitting({ maxTokens, limit = mostLines }: ContextRequest, line: keyof typeof tokensPer): number {
  return Math.min(limit, Math.ceil(maxTokens / tokensPer[line]));
}

/** The scope's own newest turns, newest first: all that were read, and those to show. Tool calls are shown only where there is nothing else. */
async function latestTurns(
  store: Store,
  { named }: HitReader,
  request: ContextRequest,
  isInPrompt: (text: string) => boolean,
) {
  const { recent = defaultRecent, excludeSession } = request;
  const isShown = ({ text }: FoundEvent) => shownText(text).trim() !== "" && !isInPrompt(shownText(text));
  const limit = Math.max(recent, defaultRecent) + Math.min(request.inPrompt.length, mostLines) + 2;
  const length = 30_000 + 8 * request.maxTokens;
  let read = await readRecentEvents(store, named, { limit, length, excludeSession });
  let shown = read.filter(isShown);
  if (read.length === 0 || (shown.length < recent && read.length === limit)) {
    // Some may hold nothing but a recalled block.
    read = await readRecentEvents(store, named, {
      limit: limit + recent + 10,
      length: limits.textLength,
      excludeSession,
      roles: read.length === 0 ? "all" : undefined,
    });
    shown = read.filter(isShown);
  }
  return { read, shown: shown.slice(0, recent) };
}

/** A large archive is read when a summary is among the best hits, when a time is asked about, or when nothing active answers. */
async function findHits(
  ref: ScopeRef,
  request: ContextRequest,
  prepared: Prepared,
  isQuery: (found: Found) => boolean,
): Promise<Ranked[]> {
  const archives = async (moreThan: number) =>
    (await Promise.all(prepared.readers.map(({ named }) => hasArchived(ref.engine.store, named, moreThan)))).includes(
      true,
    );
  const rank = async (archived: boolean) => {
    const search = {
      ...request,
      query: prepared.query,
      limit:
        Math.max(fitting(request, "hit"), Math.min(request.limit ?? 0, mostLines)) +
        Math.min(request.inPrompt.length, 10) +
        3,
      also: { facts: fitting(request, "fact"), statements: fitting(request, "statement") },
      kinds: ["event", "fact", "entity", "procedure", "summary", "document"] as const,
      excludeRole: "system" as const,
      archived,
    };
    return (await findRanked(ref, search, prepared)).filter((each) => !isQuery(each));
  };
  const archived = await archives(0);
  if (!archived || prepared.time?.central || !(await archives(smallArchive))) return rank(archived);
  const active = await rank(false);
  const best = active.slice(0, 5).filter(isConvincing);
  const answered = best.some(({ candidate: { coverage, similarity = 0 } }) => coverage >= 0.7 || similarity >= 0.6);
  return answered && !best.some(({ hit }) => hit.kind === "summary") ? active : rank(true);
}

/** Puts beside an outdated hit the turn that said otherwise, which may share no word with the query. */
async function withCorrections(
  relevant: Ranked[],
  readers: HitReader[],
  { excludeSession, inPrompt }: ContextRequest,
): Promise<Ranked[]> {
  const outdated = relevant.filter((each) => each.stale && isConvincing(each)).slice(0, 5);
  const pks = outdated.flatMap(({ stale }) => stale?.correctedBy ?? []);
  if (pks.length === 0) return relevant;
  const turns = (await Promise.all(readers.map((reader) => reader.eventsByPk(pks)))).flat();
  const corrections = turns.flatMap((turn) => {
    const { candidate } = outdated.find(({ stale }) => stale?.correctedBy.includes(turn.pk)) as Ranked;
    const held =
      (excludeSession !== undefined && turn.hit.session === excludeSession) || inPrompt.includes(turn.hit.text);
    return held ? [] : { ...turn, candidate: { ...candidate, statements: [], windows: [] } };
  });
  return [...corrections, ...relevant.filter(({ pk, hit }) => hit.kind !== "event" || !pks.includes(pk))];
}

function factsAbout(ref: ScopeRef, request: ContextRequest, prepared: Prepared, names: string[]): Promise<Ranked[]> {
  if (request.minSimilarity !== undefined) return Promise.resolve([]);
  const query = { text: names.join(" ") };
  const search = { ...request, query, limit: 10, kinds: ["fact"] as const, keywordsOnly: true, rerank: false };
  return findRanked(ref, search, { ...prepared, query, vector: undefined, time: undefined });
}
