import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Model } from "../../src/core/contracts.ts";
import { IngatError } from "../../src/core/errors.ts";

export interface MeteredModel extends Model {
  /** Counts cached replies too, so that a second run prints the same. */
  tokens: { input: number; output: number };
}

/** Keeps each reply on disk, so that a stopped run resumes and a change to the checks costs no model time. */
export function cachedModel(model: Model, folder: string): MeteredModel {
  mkdirSync(folder, { recursive: true });
  const tokens = { input: 0, output: 0 };
  return {
    id: model.id,
    contextTokens: model.contextTokens,
    small: model.small,
    tokens,
    async generate(request) {
      const key = JSON.stringify([model.id, request.messages, request.schema, request.maxTokens]);
      const file = join(folder, `${createHash("sha256").update(key).digest("hex")}.json`);
      if (!existsSync(file)) {
        const outcome = await model.generate(request).catch((error) => {
          if (error.code !== "bad_model_reply") throw error;
          return { failure: error.message };
        });
        writeFileSync(file, JSON.stringify(outcome));
      }
      const reply = JSON.parse(readFileSync(file, "utf8"));
      if (reply.failure) throw new IngatError("bad_model_reply", reply.failure, { retryable: false });
      tokens.input += reply.usage.inputTokens;
      tokens.output += reply.usage.outputTokens;
      return reply;
    },
  };
}
