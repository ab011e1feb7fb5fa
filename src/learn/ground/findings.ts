import { type Json, plainText } from "../../core/json.ts";
import type { Rejection } from "../../core/memory.ts";
import type { Proposal } from "../../core/proposal.ts";
import type { KnownFact } from "../input.ts";
import { dayOf } from "../language/dates.ts";
import type { Evidence } from "./evidence.ts";
import { contextOf, quotesOf } from "./quotes.ts";

/** A change to a field or an attribute, as a second look is shown it. */
export interface ShownValue {
  /** Whose it is, when it is not the user's. */
  of?: string;
  field: string;
  op?: Proposal["op"];
  value?: Json;
}

/** A claim whose quotes were found, on its way to becoming a proposal. */
export interface Draft {
  proposal: Proposal;
  /** As a rejection names it. */
  target: string;
  /** The quoted lines, with their speakers. */
  lines: string[];
  /** The day on which it was said. */
  day: string;
  /** Set when it needs a second look: the reason to give if that refuses it. */
  doubt?: string;
  /** How a second look is shown a claim that is no fact. */
  claim?: ShownValue;
  /** Other names that a fact gives to entities. They stand or fall with it. */
  aliases?: Proposal[];
  /** The known facts that the model says it repeats or changes, and whether the model was shown them all. */
  changes?: { facts: KnownFact[]; sawAll: boolean };
  /** For a retraction: what is no longer so. Consolidation finds the facts that it means. */
  retracts?: string;
}

export interface Findings {
  drafts: Draft[];
  rejected: Rejection[];
}

export function draftOf(target: string, claim: Omit<Proposal, "quotes" | "context">, evidence: Evidence): Draft {
  const context = contextOf(evidence.excerpts, plainText(claim.fragment ?? ""));
  return {
    target,
    lines: evidence.lines,
    day: dayOf(evidence.time),
    proposal: { ...claim, quotes: quotesOf(evidence.excerpts), context },
  };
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
