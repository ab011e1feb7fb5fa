import { z } from "zod";
import { eventTypeShape, roleShape } from "../../core/event.ts";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { jsonObjectShape, nameShape } from "../../core/shapes.ts";
import { storable } from "../../core/text.ts";
import { durationMs, durationShape, timeShape, type ZonedTime } from "../../core/time.ts";
import type { ScopeRef } from "../../engine/engine.ts";
import { buildContext } from "../../engine/search/context.ts";
import { search } from "../../engine/search/search.ts";
import { redacted } from "../../engine/write/redaction.ts";
import { collectionNameShape } from "../../knowledge/document.ts";
import { headingsOptionShape, resolveHeadings } from "../../recall/context/headings.ts";
import { contextResult } from "../../recall/context/lines.ts";
import { hitKindShape, hitResult } from "../../recall/hit.ts";
import { scopeOperation } from "../operation.ts";

export type { Context } from "../../recall/context/lines.ts";
export type { Hit } from "../../recall/hit.ts";

const messages = z.array(z.object({ role: roleShape, text: z.string().overwrite(storable) })).max(limits.pageSize);
const queryShape = z.union([z.string().max(limits.queryLength).overwrite(storable), messages]);

function textOf(query: z.infer<typeof queryShape>): string {
  if (typeof query === "string") return query;
  return query
    .slice(-3)
    .map(({ text }) => text.slice(-2000).toWellFormed())
    .join("\n");
}

const sharedFields = {
  /** Other scopes of the bank to read as well. All share one ranking. */
  alsoRead: z.array(scopeShape).max(limits.alsoRead).default([]),
  /** Knowledge collections to search as well. Their passages are hits of kind `document`. */
  collections: z.array(collectionNameShape).max(limits.alsoRead).default([]),
  /** Only what was said from this time on, or within this long before now, such as `"90d"`. */
  since: z
    .union([durationShape, timeShape], { error: 'expected an ISO 8601 time, or a duration such as "90d"' })
    .optional(),
  /** Leaves out what has a lower cosine with the query. It does not apply where there is no vector. */
  minSimilarity: z.number().min(-1).max(1).optional(),
  /** False skips the reranker for this call. Default: true when the memory has one. */
  rerank: z.boolean().optional(),
};

const searchInput = z.strictObject({
  query: queryShape.refine((query) => textOf(query).trim() !== "", "must not be empty"),
  ...sharedFields,
  limit: z.int().min(1).max(limits.pageSize).default(10),
  /** Default: all but `profile`. */
  kinds: z.array(hitKindShape).min(1).optional(),
  /** Only what was said before this time. */
  until: timeShape.optional(),
  /** Only events, of these types. */
  types: z.array(eventTypeShape).min(1).optional(),
  /** Only this session's events and summary. */
  session: nameShape.optional(),
  /** Only events and memories whose metadata holds each of these values. */
  metadata: jsonObjectShape.optional(),
  /** Also search cold storage, which is slower. */
  archived: z.boolean().optional(),
  /** Adds to each hit why it ranked where it did. */
  explain: z.boolean().optional(),
});

const contextInput = z.strictObject({
  /** Usually the user's latest message. Empty leaves out the sections that depend on it. */
  query: queryShape.default(""),
  ...sharedFields,
  maxTokens: z.int().min(0).max(1_000_000).default(1000),
  /** How many of the scope's latest turns to show. */
  recent: z.int().min(0).max(limits.pageSize).default(5),
  /** The most relevant items to show. Default: as many as fit, up to 200. */
  limit: z.int().min(0).max(limits.pageSize).optional(),
  /** `"en"`, `"id"`, `"fr"`, or your own words. */
  headings: headingsOptionShape.default("en"),
  /** Leaves out this session's turns and summary, for an agent that already holds its transcript. */
  excludeSession: nameShape.optional(),
});

export type SearchOptions = Omit<z.input<typeof searchInput>, "query" | "alsoRead">;
export type ContextOptions = Omit<z.input<typeof contextInput>, "query" | "alsoRead">;

const searchedByDefault = hitKindShape.options.filter((kind) => kind !== "profile");

/** A query is redacted like any text, since it goes to the embedder and the reranker. */
async function resolved(
  { engine }: ScopeRef,
  { query, since }: { query: z.infer<typeof queryShape>; since?: string | ZonedTime },
) {
  return {
    query: await redacted(engine, textOf(query)),
    since: typeof since === "string" ? engine.clock.now() - durationMs(since) : since?.ms,
  };
}

export const recallOperations = {
  search: scopeOperation({
    summary: "Find events and memories by keyword and meaning, best first.",
    access: "read",
    input: searchInput,
    output: z.array(hitResult),
    run: async (ref, { kinds = searchedByDefault, until, ...input }) =>
      search(ref, { ...input, ...(await resolved(ref, input)), kinds, until: until?.ms }),
  }),
  context: scopeOperation({
    summary: "Build the block for the next prompt: profile, relevant memories and recent history, within a budget.",
    access: "read",
    input: contextInput,
    output: contextResult,
    run: async (ref, { headings, ...input }) =>
      buildContext(ref, { ...input, ...(await resolved(ref, input)), headings: resolveHeadings(headings) }),
  }),
};
