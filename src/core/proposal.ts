import type { Claim } from "./claim.ts";
import type { EventType, Role } from "./event.ts";
import type { Json } from "./json.ts";
import type { EntityType, Rejection } from "./memory.ts";
import type { ZonedTime } from "./time.ts";

/** An event as learning sees it. */
export interface SourceEvent {
  /** The store's key, which quotes refer to. */
  key: number;
  type: EventType;
  role: Role;
  speaker?: string;
  session?: string;
  text: string;
  payload?: Json;
  time: ZonedTime;
}

/** UTF-16 offsets in the text of the event with that key. */
export interface Quote {
  event: number;
  start: number;
  end: number;
}

export type Target =
  | { kind: "profile"; schema: string; field: string }
  /**
   * `id` names a known fact, and `follows` the text of one proposed earlier in the same list. With
   * neither the fact is new, unless its text equals one that is stored.
   */
  | { kind: "fact"; id?: string; follows?: string; topics?: string[] }
  /** Found by name or alias, and made if there is none. A null name is the user. */
  | { kind: "entity"; name: string | null; type?: EntityType; attribute: string }
  /** Another name for the entity, as the fragment. */
  | { kind: "alias"; name: string; type?: EntityType }
  | { kind: "procedure"; id?: string }
  | { kind: "summary"; session: string; rolling: boolean };

/** What a fact says of an entity. It lasts as long as the fact does. */
export interface FactAttribute {
  /** A name, or words such as "my daughter". Null is the user. */
  entity: string | null;
  type?: EntityType;
  key: string;
  /** A value that names another entity is a relation. */
  value: Json;
}

/** What a fact has beside its words. A restatement keeps the parts that it leaves out; a replacement keeps none. */
export interface FactParts {
  /** A rule for the assistant, or something that it would do harm to miss. */
  standing?: boolean;
  /** A few words on when it matters. They are indexed, and never shown. */
  cues?: string[];
  /** The last day, month or year in which it holds. */
  endsOn?: string;
  attributes?: FactAttribute[];
}

/** A claim that passed its checks. It was said when the newest of its quotes was. */
export interface Proposal extends Pick<Claim, "op" | "fragment" | "restates" | "happenedOn">, FactParts {
  target: Target;
  /** Erasing any quoted event erases the claim. */
  quotes: Quote[];
  /** Cut from a quoted event by code, so that it holds nothing a model made up. */
  context?: string;
  /**
   * What else its words came from: all that the model saw, for text that it wrote freely, or the known facts that a
   * fact borrows from, as they stood before this list. Erasing any of it erases the claim.
   */
  inputs?: { events?: number[]; memories?: string[] };
  /** On a `clear`: the user asked to have it forgotten, so it is not shown even as history. */
  forget?: true;
  /** For a summary, the quotes of each point in order. A point carried over from the summary before has none. */
  pointQuotes?: Quote[][];
  /** The version of the prompt that proposed it. */
  prompt: string;
}

export interface Learned {
  proposals: Proposal[];
  rejected: Rejection[];
}
