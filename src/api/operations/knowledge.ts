import { z } from "zod";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { jsonObjectShape, nameShape, pageFields, pageResult } from "../../core/shapes.ts";
import { storable } from "../../core/text.ts";
import { addDocuments, addedResult } from "../../engine/knowledge/add.ts";
import {
  collectionResult,
  dropCollection,
  listCollections,
  shareCollection,
} from "../../engine/knowledge/collections.ts";
import { getDocument, listDocuments, removeDocuments } from "../../engine/knowledge/documents.ts";
import { reindexCollection } from "../../engine/knowledge/reindex.ts";
import { search } from "../../engine/search/search.ts";
import { redacted } from "../../engine/write/redaction.ts";
import { collectionNameShape, documentInputShape, documentResult } from "../../knowledge/document.ts";
import { hitResult } from "../../recall/hit.ts";
import { bankOperation } from "../operation.ts";

const collection = collectionNameShape;
const countResult = z.object({ documents: z.int() });

export const knowledgeOperations = {
  "knowledge.add": bankOperation({
    summary: "Add documents to a collection, or replace those with the same ids. Only what changed is embedded again.",
    access: "write",
    input: z.strictObject({ collection, documents: z.array(documentInputShape).min(1).max(limits.pageSize) }),
    output: z.array(addedResult),
    run: (ref, input) => addDocuments(ref, input.collection, input.documents),
  }),
  "knowledge.search": bankOperation({
    summary: "Find passages of documents by keyword and meaning, best first.",
    access: "read",
    input: z.strictObject({
      query: z
        .string()
        .max(limits.queryLength)
        .overwrite(storable)
        .refine((query) => query.trim() !== "", "must not be empty"),
      /** Default: all of the bank's. */
      collections: z.array(collection).min(1).max(limits.alsoRead).optional(),
      limit: z.int().min(1).max(limits.pageSize).default(10),
      /** Only documents whose metadata holds each of these values. */
      metadata: jsonObjectShape.optional(),
      minSimilarity: z.number().min(-1).max(1).optional(),
      rerank: z.boolean().optional(),
      explain: z.boolean().optional(),
    }),
    output: z.array(hitResult),
    run: async (ref, { query, collections, ...options }) =>
      search(ref, {
        ...options,
        query: await redacted(ref.engine, query),
        collections: collections ?? (await listCollections(ref)).map(({ name }) => name),
        alsoRead: [],
        kinds: ["document"],
      }),
  }),
  "knowledge.get": bankOperation({
    summary: "Read a document.",
    access: "read",
    input: z.strictObject({ collection, id: nameShape }),
    output: documentResult.extend({ text: z.string() }),
    run: (ref, input) => getDocument(ref, input.collection, input.id),
  }),
  "knowledge.list": bankOperation({
    summary: "List a collection's documents by id, without their text.",
    access: "read",
    input: z.strictObject({ collection, ...pageFields }),
    output: pageResult(documentResult),
    run: listDocuments,
  }),
  "knowledge.remove": bankOperation({
    summary: "Erase documents. This cannot be undone.",
    access: "write",
    input: z.strictObject({ collection, ids: z.array(nameShape).min(1).max(limits.pageSize) }),
    output: countResult,
    run: (ref, input) => removeDocuments(ref, input.collection, input.ids),
  }),
  "knowledge.collections": bankOperation({
    summary: "List the bank's collections of documents.",
    access: "read",
    input: z.strictObject({}),
    output: z.array(collectionResult),
    run: listCollections,
  }),
  "knowledge.share": bankOperation({
    summary: "Choose which keys with a scope limit may read a collection.",
    access: "admin",
    input: z.strictObject({
      collection,
      /** `all`, or the keys whose limit has all the pairs of one of these. An empty list closes it. */
      readers: z.union(
        [z.literal("all"), z.array(scopeShape).max(limits.pageSize)],
        'expected "all" or a list of scopes',
      ),
    }),
    output: z.null(),
    run: (ref, input) => shareCollection(ref, input.collection, input.readers),
  }),
  "knowledge.drop": bankOperation({
    summary: "Erase a collection and its documents. This cannot be undone.",
    access: "write",
    input: z.strictObject({ collection }),
    output: countResult,
    run: (ref, input) => dropCollection(ref, input.collection),
  }),
  "knowledge.reindex": bankOperation({
    summary: "Index a collection's stored documents again, with the present backend and embedder.",
    access: "admin",
    input: z.strictObject({ collection }),
    output: countResult,
    run: (ref, input) => reindexCollection(ref, input.collection),
  }),
};
