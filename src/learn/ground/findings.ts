import { type Json, plainText } from "../../core/json.ts";
import type { Rejection } from "../../core/memory.ts";
import type { Proposal } from "../../core/proposal.ts";
import { contextOf, quotesOf } from "./evidence.ts";
import type { Evidence } from "./support.ts";

/** A claim whose quotes were found, on its way to becoming a proposal. */
export interface Draft {
  proposal: Proposal;
  /** As a rejection names it. */
  target: string;
  /** The quoted lines, with their speakers. */
  lines: string[];
  /** What code could not settle, and the claim as a model is asked to confirm it. */
  doubt?: { reason: string; claim: string };
  /** For a retraction: what is no longer so. Consolidation finds the facts that it means. */
  retracts?: string;
}

export interface Findings {
  drafts: Draft[];
  rejected: Rejection[];
}

export function draftOf(target: string, claim: Omit<Proposal, "quotes" | "context">, evidence: Evidence): Draft {
  const context = contextOf(evidence.excerpts, plainText(claim.fragment ?? ""));
  return { target, lines: evidence.lines, proposal: { ...claim, quotes: quotesOf(evidence.excerpts), context } };
}

export function refused(target: string, fragment: Json | undefined, reason: string, quote?: string): Findings {
  const rejection = {
    target,
    fragment: fragment ?? null,
    reason,
    ...(quote && { quote: quote.slice(0, 500).toWellFormed() }),
  };
  return { drafts: [], rejected: [rejection] };
}

export function merged(all: Findings[]): Findings {
  return { drafts: all.flatMap(({ drafts }) => drafts), rejected: all.flatMap(({ rejected }) => rejected) };
}
