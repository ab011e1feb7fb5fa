import type { LearningConfig } from "../core/bank.ts";
import type { Model } from "../core/contracts.ts";
import type { Entity } from "../core/entity.ts";
import type { JsonObject } from "../core/json.ts";
import type { ProfileSchema } from "../core/profile-schema.ts";
import type { FactParts, SourceEvent } from "../core/proposal.ts";

export interface KnownFact extends FactParts {
  id: string;
  text: string;
  happenedOn?: string;
  /** When its newest claim was said. It can be later than the events being learned. */
  saidAt: number;
  /** Its cosine with the text asked about. Undefined without an embedder. */
  similarity: number | undefined;
  /** Its earlier values, newest first, when the bank asks for them. */
  earlier: string[];
}

export interface RetiredFact {
  id: string;
  /** Its last value. */
  text: string;
  retiredAt: number;
  /** The user asked to have it forgotten. If nothing of it was known then, its text is that request. */
  forgotten?: boolean;
}

/** What learning may ask about the scope. It never touches the store itself. */
export interface Known {
  /**
   * The scope's current facts, those nearest to a text first: by entity, cue, keyword and meaning. The newest fill
   * what room is left, so fewer than `limit` means all of them.
   */
  factsLike(text: string, limit: number): Promise<KnownFact[]>;
  /** The scope's turns that are nearest to a text, archived ones too. */
  turnsLike(text: string, limit: number): Promise<SourceEvent[]>;
  /** Facts that were retired after these events were said. Saying one of them is history, not news. */
  retired: RetiredFact[];
  /** The entities that a text names, and the user's own. */
  entitiesIn(text: string): Promise<Entity[]>;
}

export interface LearnInput {
  model: Model;
  /** In the order said, from one session. */
  events: SourceEvent[];
  /** The turns just before, already learned. They can be quoted only together with one of `events`. */
  earlier: SourceEvent[];
  /** The schemas that apply to the scope, each with its present values. */
  profiles: { schema: ProfileSchema; values: JsonObject }[];
  config: LearningConfig;
  /** False stores every fact as new. */
  consolidate: boolean;
  /** The events are facts already: each is consolidated as written, and nothing is extracted. */
  verbatim: boolean;
  known: Known;
  signal?: AbortSignal;
}
