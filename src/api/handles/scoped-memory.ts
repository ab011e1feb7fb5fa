import type { IngatError } from "../../core/errors.ts";
import type { Revision } from "../../core/memory.ts";
import { checkScope, type Scope } from "../../core/scope.ts";
import { refuseNaN } from "../../core/shapes.ts";
import type { Remembered } from "../../engine/learning/remember.ts";
import type { Receipt } from "../../engine/retention/receipt.ts";
import type { Recorded } from "../../engine/write/record.ts";
import type { Context, Hit } from "../operations/recall.ts";
import { type Call, callsTo, type OptionsOf, type Transport } from "../transport.ts";
import { Entities } from "./entities.ts";
import { asEvents, Events, type EventsInput } from "./events.ts";
import { Memories } from "./memories.ts";
import { Procedures } from "./procedures.ts";
import type { AnySchemas, ProfileOf, ProfileSchemas } from "./schemas.ts";
import { Session, Sessions } from "./sessions.ts";
import { Values } from "./values.ts";

export interface ScopeOptions {
  /** Scopes that `search`, `context` and `procedures.find` read too. Nothing is ever written to them. */
  alsoRead?: Scope[];
}

/** An id from the schemas given, or of one that another program stored. */
type ProfileId<Schemas> = (keyof Schemas & string) | (string & {});
type ProfileAt<Schemas, Id> = ProfileOf<Id extends keyof Schemas ? Schemas[Id] : object>;
type Clearable<Profile> = { [Field in keyof Profile]?: Profile[Field] | null };

/** One scope's memory. */
export class ScopedMemory<Schemas extends ProfileSchemas = AnySchemas> {
  readonly scope: Readonly<Scope>;
  /** Passes a failure to the memory's `onError`. */
  readonly report: (error: IngatError) => void;
  readonly events: Events;
  readonly memories: Memories;
  readonly entities: Entities;
  readonly sessions: Sessions;
  readonly procedures: Procedures;
  readonly values: Values;
  readonly #call: Call;
  readonly #alsoRead: Scope[] | undefined;

  constructor(transport: Transport, bank: string, scope: Scope, { alsoRead }: ScopeOptions = {}) {
    this.scope = checkScope(scope);
    this.report = transport.report;
    this.#alsoRead = alsoRead && [alsoRead].flat().map(checkScope);
    this.#call = callsTo(transport, bank, this.scope);
    this.events = new Events(this.#call);
    this.memories = new Memories(this.#call);
    this.entities = new Entities(this.#call);
    this.sessions = new Sessions(this.#call);
    this.procedures = new Procedures(this.#call, this.#alsoRead);
    this.values = new Values(this.#call);
  }

  /** One conversation. The handle costs nothing to make, and the first write starts the session. */
  session(id: string): Session {
    return new Session(this.#call, id);
  }

  /** Stores events. They are on disk and searchable when this returns, and are learned from in the background. */
  record(events: EventsInput, options?: OptionsOf<"record", "events">): Promise<Recorded[]> {
    return this.#call("record", { ...options, events: asEvents(events) });
  }

  /** Records, waits for learning, and returns what changed. If learning fails it rejects, and the events stay queued. */
  remember(events: EventsInput, options?: OptionsOf<"remember", "events">): Promise<Remembered> {
    return this.#call("remember", { ...options, events: asEvents(events) });
  }

  /** The events and memories that best match, best first. */
  search(query: OptionsOf<"search">["query"], options?: OptionsOf<"search", "query" | "alsoRead">): Promise<Hit[]> {
    return this.#call("search", { ...options, query, alsoRead: this.#alsoRead });
  }

  /** The profile, recent history and relevant memories as one block for a prompt, inside a token budget. */
  context(
    query: OptionsOf<"context">["query"] = "",
    options?: OptionsOf<"context", "query" | "alsoRead">,
  ): Promise<Context> {
    return this.#call("context", { ...options, query, alsoRead: this.#alsoRead });
  }

  /** What is known of a profile: `{}` when nothing is. */
  profile<Id extends ProfileId<Schemas>>(
    id: Id,
    options?: OptionsOf<"profile", "id">,
  ): Promise<ProfileAt<Schemas, Id>> {
    return this.#call("profile", { ...options, id }) as Promise<ProfileAt<Schemas, Id>>;
  }

  /** Every profile, by schema id. */
  profiles(options: OptionsOf<"profiles"> = {}): Promise<{ [Id in keyof Schemas]: ProfileOf<Schemas[Id]> }> {
    return this.#call("profiles", options) as Promise<{ [Id in keyof Schemas]: ProfileOf<Schemas[Id]> }>;
  }

  /** Sets fields, all or none, and returns the profile. A null clears its field. */
  async setProfile<Id extends ProfileId<Schemas>>(
    id: Id,
    values: Clearable<ProfileAt<Schemas, Id>>,
    options?: OptionsOf<"setProfile", "id" | "values">,
  ): Promise<ProfileAt<Schemas, Id>> {
    refuseNaN(values, "setProfile");
    return this.#call("setProfile", { ...options, id, values }) as Promise<ProfileAt<Schemas, Id>>;
  }

  /** Revisions, newest first, of `{ profile, field }`, `{ entity, field }` or `{ memory }`. */
  history(target: OptionsOf<"history">): Promise<Revision[]> {
    return this.#call("history", target);
  }

  /** Brings `{ events }`, `{ memories }`, a `{ session }` or `{ all: true }` back from the archive. */
  restore(target: OptionsOf<"restore">): Promise<{ events: number; memories: number }> {
    return this.#call("restore", target);
  }

  /** Erases data and everything derived from it, for good. */
  forget(target: OptionsOf<"forget">): Promise<Receipt> {
    return this.#call("forget", target);
  }
}
