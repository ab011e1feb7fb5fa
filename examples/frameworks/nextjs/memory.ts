import { type Memory, openMemory } from "ingat";
import { z } from "zod";

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`Set ${name}.`);
  return value;
}

let opening: Promise<Memory> | undefined;

/** One for each instance, opened by its first request, so that the build needs no database. */
export function getMemory(): Promise<Memory> {
  const provider = { url: setting("MODELS_URL"), apiKey: process.env.MODELS_API_KEY };
  opening ??= openMemory({
    store: setting("DATABASE_URL"),
    postgresSchema: process.env.DATABASE_SCHEMA,
    model: { ...provider, name: setting("LEARNING_MODEL") },
    embedder: { ...provider, name: setting("EMBEDDING_MODEL") },
    profiles: { user: z.object({ city: z.string() }) },
    // An instance is frozen between requests, so the routes run the queue themselves.
    worker: false,
  }).catch((error) => {
    opening = undefined;
    throw error;
  });
  return opening;
}
