import { z } from "zod";
import { digest } from "./ids.ts";
import type { MemoryKind } from "./kinds.ts";

export const expiredQuoteShape = z.object({
  start: z.int32().min(0),
  end: z.int32().min(0),
  /** What the claim was about, from {@link targetDigest}. */
  slot: z.string().max(100),
  /** Whether its claim had been replaced or deleted. */
  outdated: z.boolean(),
  /** Whether the user had asked to have it forgotten. */
  forgotten: z.boolean().optional(),
});

/**
 * What an event keeps of a claim that has expired: where it was quoted, and nothing that it said. Without it,
 * learning the event again would bring the claim back, and a turn that was outdated would pass for current.
 */
export type ExpiredQuote = z.infer<typeof expiredQuoteShape>;

/** Equal for all facts, and for one attribute of all entities, since those get new ids when they are learned again. */
export function targetDigest(memory: { kind: MemoryKind; subject?: string | null; field?: string | null }): string {
  const { kind, subject, field } = memory;
  return digest(kind, (kind === "profile" && subject) || "", field ?? "");
}

export function overlap(a: { start: number; end: number }, b: { start: number; end: number }): boolean {
  return a.start < b.end && b.start < a.end;
}
