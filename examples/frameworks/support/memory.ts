import { openMemory } from "ingat";
import { connectMemory } from "ingat/client";
import { hashEmbedder, scriptedModel } from "ingat/testing";
import { z } from "zod";

export const profiles = { user: z.object({ city: z.string() }) };

/** Stands in for the model that learns. */
export const learner = scriptedModel([
  { when: "I live in Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } },
]);

/** Stands in for the agent's model, which can only know the city if its prompt holds the profile. */
export function answer(prompt: unknown): string {
  const city = /city: (\w+)/.exec(JSON.stringify(prompt))?.[1];
  return city ? `Try the old town of ${city}.` : "Good to know.";
}

/** In this process, or on the server that `INGAT_URL` names. An example fails if anything reaches `onError`. */
export function exampleMemory() {
  const url = process.env.INGAT_URL;
  const onError = (error: Error) => {
    console.error(error);
    process.exitCode = 1;
  };
  if (url) return connectMemory({ url, profiles, onError });
  return openMemory({ store: ":memory:", model: learner, embedder: hashEmbedder(), profiles, onError });
}
