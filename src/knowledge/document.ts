import { z } from "zod";
import { bankNameShape } from "../core/bank.ts";
import { filledTextShape, jsonObjectResult, jsonObjectShape, nameShape, timeResult } from "../core/shapes.ts";

export const collectionNameShape = bankNameShape;

export const documentFormatShape = z.enum(["text", "markdown", "html"]);
export type DocumentFormat = z.infer<typeof documentFormatShape>;

export const documentInputShape = z.strictObject({
  /** Your own id, such as a path or a URL. Adding it again replaces the document. */
  id: nameShape,
  text: filledTextShape,
  /** Default: by the extension of `id`, else `text`. */
  format: documentFormatShape.optional(),
  /** Default: an HTML page's `<title>`, or the `title` of Markdown front matter. */
  title: nameShape.optional(),
  metadata: jsonObjectShape.optional(),
});
export type DocumentInput = z.input<typeof documentInputShape>;
export type CheckedDocument = z.output<typeof documentInputShape>;

export const documentResult = z.object({
  id: z.string(),
  title: z.string().optional(),
  format: documentFormatShape,
  metadata: jsonObjectResult,
  createdAt: timeResult,
  updatedAt: timeResult,
});
export type DocumentInfo = z.infer<typeof documentResult>;

export function formatOf(id: string): DocumentFormat {
  if (/\.(md|mdx|markdown)$/i.test(id)) return "markdown";
  return /\.x?html?$/i.test(id) ? "html" : "text";
}
