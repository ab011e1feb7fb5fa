import { z } from "zod";
import { eventTypeShape } from "../../core/event.ts";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { jsonObjectShape, nameShape } from "../../core/shapes.ts";
import { durationMs, durationShape, timeShape, type ZonedTime } from "../../core/time.ts";
import type { BankRef } from "../../engine/engine.ts";
import { buildContext } from "../../engine/search/context.ts";
import { search, searchScopes } from "../../engine/search/search.ts";
import { redacted } from "../../engine/write/redaction.ts";
import { collectionNameShape } from "../../knowledge/document.ts";
import { headingsOptionShape, resolveHeadings } from "../../recall/context/headings.ts";
import { contextResult } from "../../recall/context/lines.ts";
import { hitKindShape, hitResult } from "../../recall/hit.ts";
import { lastMessages, type Message, newestVerbatim, queryShape, readQuery } from "../../recall/query.ts";
import { bankOperation, scopeOperation } from "../operation.ts";

export type { Context } from "../../recall/context/lines.ts";
export type { Hit } from "../../recall/hit.ts";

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
  /** A text, or the conversation so far as a list of `{ role, text }`. */
  query: queryShape.refine(
    (query) => (typeof query === "string" ? [{ text: query }] : query).some(({ text }) => text.trim()),
    "must not be empty",
  ),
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
  /** True searches the archive too, and `"only"` nothing else. */
  archived: z.union([z.boolean(), z.literal("only")]).optional(),
  /** Only what holds a word of the query itself. Such a search does not keep its hits from ageing. */
  keywordsOnly: z.boolean().optional(),
  /** Adds to each hit why it ranked where it did. */
  explain: z.boolean().optional(),
});

const contextInput = z.strictObject({
  /** The conversation so far as a list of `{ role, text }`, or the user's latest message. Empty leaves out the sections that depend on it. */
  query: queryShape.default(""),
  ...sharedFields,
  maxTokens: z.int().min(0).max(1_000_000).default(1000),
  /** How many of the scope's latest turns to show. Default: up to 5, which give way to what is relevant. */
  recent: z.int().min(0).max(limits.pageSize).optional(),
  /** The most relevant items and other facts to show. Default: as many as fit, up to 200. */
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
  { engine }: BankRef,
  { query, since }: { query: string | Message[]; since?: string | ZonedTime },
) {
  const last = lastMessages(query);
  const texts = await redacted(
    engine,
    last.map(({ text }) => text),
  );
  const verbatim = typeof query === "string" ? (texts[0] ?? "") : await redacted(engine, newestVerbatim(query));
  return {
    verbatim,
    messages: last.map(({ role }, i) => ({ role, text: texts[i] ?? "" })),
    since: typeof since === "string" ? engine.clock.now() - durationMs(since) : since?.ms,
  };
}

async function searchRequest<Input extends Omit<z.output<typeof searchInput>, "alsoRead" | "collections">>(
  ref: BankRef,
  input: Input,
) {
  const { messages, verbatim, since } = await resolved(ref, input);
  const query = input.keywordsOnly ? messages.map(({ text }) => text).join("\n") : readQuery(messages);
  return { ...input, query, verbatim, since, kinds: input.kinds ?? searchedByDefault, until: input.until?.ms };
}

export const recallOperations = {
  search: scopeOperation({
    summary: "Find events and memories by keyword and meaning, best first.",
    access: "read",
    input: searchInput,
    output: z.array(hitResult),
    run: async (ref, input) => search(ref, await searchRequest(ref, input)),
  }),
  "scopes.search": bankOperation({
    summary: "Search every scope that has these keys and values. Each hit names its scope.",
    access: "read",
    input: searchInput.omit({ alsoRead: true, collections: true }).extend({ containing: scopeShape }),
    output: z.array(hitResult),
    run: async (ref, { containing, ...input }) =>
      searchScopes(ref, containing, { ...(await searchRequest(ref, input)), collections: [] }),
  }),
  context: scopeOperation({
    summary:
      "Build what the next prompt needs, within a budget: standing facts and profile, then memories and recent history.",
    access: "read",
    input: contextInput,
    output: contextResult,
    async run(ref, { headings, ...input }) {
      const { messages, verbatim, since } = await resolved(ref, input);
      const inPrompt = typeof input.query === "string" ? [] : [...input.query, ...messages].map(({ text }) => text);
      return buildContext(ref, { ...input, messages, verbatim, inPrompt, since, headings: resolveHeadings(headings) });
    },
  }),
};
