import { z } from "zod";
import { limits } from "../../core/limits.ts";
import { jsonObjectShape, jsonShape, nameShape, textShape } from "../../core/shapes.ts";
import { storable } from "../../core/text.ts";
import { deleteItem, getItem, itemResult, putItem } from "../../engine/values/items.ts";
import { foundItemResult, listNamespaces, searchItems } from "../../engine/values/search.ts";
import { expiryFields } from "../../engine/write/expiry.ts";
import { scopeOperation } from "../operation.ts";

const namespaceShape = z
  .array(nameShape)
  .refine(
    (labels) => Buffer.byteLength(JSON.stringify(labels)) <= limits.scopeBytes,
    `a namespace holds at most ${limits.scopeBytes} bytes`,
  )
  .default([]);

const addressFields = {
  /** Labels, like the folders of a path. Default: none. */
  namespace: namespaceShape,
  key: z
    .string()
    .max(4096)
    .refine((key) => storable(key) === key, "must not contain a NUL or a lone surrogate"),
};

/** Only namespaces that start with these whole labels. */
const prefix = namespaceShape;

export const valueOperations = {
  "values.put": scopeOperation({
    summary: "Store a JSON value under a key, exactly as given. Nothing is learned from it.",
    access: "write",
    input: z.strictObject({
      ...addressFields,
      value: jsonShape.refine(
        (value) => JSON.stringify(value).length <= limits.textLength,
        `a value holds at most ${limits.textLength} characters of JSON`,
      ),
      /** What a query is matched against. Default: the whole value. False is never embedded. */
      text: z.union([textShape, z.literal(false)]).optional(),
      ...expiryFields,
    }),
    output: itemResult,
    run: putItem,
  }),
  "values.get": scopeOperation({
    summary: "Read the item under a key, or null.",
    access: "read",
    input: z.strictObject(addressFields),
    output: itemResult.nullable(),
    run: getItem,
  }),
  "values.delete": scopeOperation({
    summary: "Delete the item under a key. It has no history.",
    access: "write",
    input: z.strictObject(addressFields),
    output: z.object({ deleted: z.boolean() }),
    run: deleteItem,
  }),
  "values.search": scopeOperation({
    summary: "List items by namespace and filter, ranked by meaning when there is a query.",
    access: "read",
    input: z.strictObject({
      prefix,
      /** By top-level field: a value to equal, or `$eq`, `$ne`, `$gt`, `$gte`, `$lt`, `$lte`, `$in` and `$nin`. */
      filter: jsonObjectShape.optional(),
      query: z.string().max(limits.queryLength).overwrite(storable).optional(),
      limit: z.int().min(1).max(limits.pageSize).default(10),
      offset: z.int().min(0).default(0),
    }),
    output: z.array(foundItemResult),
    run: searchItems,
  }),
  "values.namespaces": scopeOperation({
    summary: "List the namespaces that hold items.",
    access: "read",
    input: z.strictObject({ prefix }),
    output: z.array(z.array(z.string())),
    run: (ref, input) => listNamespaces(ref, input.prefix),
  }),
};
