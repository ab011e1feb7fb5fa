import { createHash, randomInt } from "node:crypto";

/** Eighteen random digits. Google's clients expect generated ids to be numbers. */
export function newId(): string {
  return `${randomInt(1e8, 1e9)}${String(randomInt(1e9)).padStart(9, "0")}`;
}

export function digest(...parts: string[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url").slice(0, 27);
}
