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

/** A claim that passed its checks. It was said when the newest of its quotes was. */
export interface Proposal extends Pick<Claim, "op" | "fragment" | "restates" | "happenedOn"> {
  target: Target;
  /** Erasing any quoted event erases the claim. */
  quotes: Quote[];
  /** Cut from a quoted event by code, so that it holds nothing a model made up. */
  context?: string;
  /** What else the model saw, for text that it wrote freely. Erasing any of it erases the claim. */
  inputs?: { events?: number[]; memories?: string[] };
  /** The version of the prompt that proposed it. */
  prompt: string;
}

export interface Learned {
  proposals: Proposal[];
  rejected: Rejection[];
}
