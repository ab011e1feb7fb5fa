import { z } from "zod";
import { IngatError } from "../core/errors.ts";

const text = z.string().trim().min(1, "must not be empty");
const count = z.int().positive();
const headerValue = z
  .string()
  .trim()
  .regex(/^[ -~]*$/, "holds a character that a header cannot carry");

const endpoint = {
  url: text
    .refine((url) => /^https?:\/\//i.test(url) && URL.canParse(url), "must be a URL such as http://localhost:11434/v1")
    .refine((url) => !/^\w+:\/\/[^/]*@/.test(url), "must not hold a password; use apiKey or headers"),
  name: text,
  apiKey: headerValue.optional(),
  headers: z.record(z.string().regex(/^[\w-]+$/), headerValue).optional(),
  timeoutMs: count.max(2 ** 31 - 1).optional(),
};
const modelTraits = { contextTokens: count.optional(), small: z.boolean().optional() };
const embedderTraits = {
  contextTokens: count.min(64).optional(),
  queryPrefix: z.string().optional(),
  documentPrefix: z.string().optional(),
};
const onnx = {
  onnx: text,
  file: z
    .string()
    .regex(/^(\w[\w.-]*\/)*\w[\w.-]*$/, "must be a path inside the model, such as onnx/model.onnx")
    .optional(),
};

export const optionShapes = {
  endpointModel: z.strictObject({ ...endpoint, ...modelTraits }),
  ggufModel: z.strictObject({ gguf: text, ...modelTraits }),
  ownModel: z.object({ id: text, contextTokens: count, small: z.boolean() }),
  endpointEmbedder: z.strictObject({ ...endpoint, ...embedderTraits, dimensions: count.optional() }),
  onnxEmbedder: z.strictObject({ ...onnx, ...embedderTraits, pooling: z.enum(["mean", "cls"]).optional() }),
  ownEmbedder: z.object({ id: text, dimensions: count }),
  onnxReranker: z.strictObject(onnx),
  aiSdk: z.object({
    specificationVersion: z.string().regex(/^v(?!1$)\d+$/, "must be v2 or later, which came with AI SDK 5"),
    provider: z.string(),
    modelId: z.string(),
  }),
};

export function checkOption<Shape extends z.ZodType>(name: string, shape: Shape, option: unknown): z.output<Shape> {
  const result = shape.safeParse(option);
  if (result.success) return result.data;
  const faults = result.error.issues.map((issue) => `${[name, ...issue.path].join(".")}: ${issue.message}`);
  throw new IngatError("invalid_input", `${faults.join("; ")}.`);
}

export function has<Key extends string>(option: unknown, key: Key): option is Record<Key, unknown> {
  return typeof option === "object" && option !== null && key in option;
}
