import { dirname, resolve } from "node:path";
import { z } from "zod";
import { bankConfigShape, bankNameShape, profileIdShape } from "../core/bank.ts";
import { jsonObjectShape, parse } from "../core/shapes.ts";
import { parseJson, readTextFile } from "./input.ts";
import { expandHome } from "./paths.ts";

/** Its fields are checked where the model is made. */
const modelShape = z
  .union([z.literal("local"), z.literal(false), z.record(z.string(), z.unknown())], {
    error: 'expected "local", false or an object',
  })
  .optional();

const { learning, learningByScope, flush, retention, metadata } = bankConfigShape.shape;

const bankFields = {
  /** A JSON Schema, `{ schema, scopeKeys }`, or the path of a file that holds either. */
  profiles: z.record(profileIdShape, z.union([z.string(), jsonObjectShape])).optional(),
  learning: learning.unwrap().optional(),
  learningByScope: learningByScope.unwrap().optional(),
  flush: flush.unwrap().optional(),
  retention: retention.unwrap().optional(),
  metadata: metadata.unwrap().optional(),
};

const fileShape = z.strictObject({
  store: z.string().min(1).optional(),
  bank: bankNameShape.optional(),
  postgresSchema: z.string().optional(),
  migrate: z.boolean().optional(),
  redact: z.enum(["secrets", "none"]).optional(),
  model: modelShape,
  embedder: modelShape,
  reranker: modelShape,
  ...bankFields,
});

export type ConfigFile = Omit<z.output<typeof fileShape>, "profiles"> & { profiles?: Record<string, object> };
export type BankSettings = Pick<ConfigFile, keyof typeof bankFields>;

const readJson = async (path: string) => parseJson(await readTextFile(path), path);

/** Paths in the file are relative to the file, so that it means the same from any folder. */
export async function readConfigFile(path: string): Promise<ConfigFile> {
  const { profiles, ...file } = parse(fileShape, await readJson(path), path);
  const beside = (relative: string) => resolve(dirname(path), expandHome(relative));
  if (file.store && !/^(:memory:$|[a-z][a-z\d+.-]+:\/\/)/i.test(file.store)) file.store = beside(file.store);
  for (const model of [file.model, file.embedder, file.reranker]) {
    if (typeof model !== "object") continue;
    if (typeof model.gguf === "string" && !model.gguf.startsWith("hf:")) model.gguf = beside(model.gguf);
    if (typeof model.onnx === "string" && /^[.~]/.test(model.onnx)) model.onnx = beside(model.onnx);
  }
  if (!profiles) return file;
  const schemas: Record<string, object> = {};
  for (const [id, given] of Object.entries(profiles))
    schemas[id] = typeof given === "string" ? parse(jsonObjectShape, await readJson(beside(given)), given) : given;
  return { ...file, profiles: schemas };
}
