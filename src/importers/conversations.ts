import type { EventInput } from "../core/event.ts";
import { digest } from "../core/ids.ts";
import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../core/json.ts";
import { eventOf, messageFields } from "./formats/messages.ts";
import type { Dates } from "./reading/dates.ts";
import { aliases, Fields, objectOf, ownerKeys, plainName } from "./reading/fields.ts";
import { MessageIds } from "./reading/message-ids.ts";
import type { Reading } from "./reading/reading.ts";
import type { EventPiece, ImportFormat, Piece } from "./reading/types.ts";

export const messageLists = ["messages", "chatmessages", "turns", "contents"];

interface Conversation {
  fields: Fields;
  session: string;
  /** False when the session was made up from how it opens. */
  named: boolean;
  time: string | undefined;
}

/** Runs `make`, and turns a refusal into a problem of that line. */
type Attempt = (line: number, where: string, make: () => Piece[]) => Piece[];

/** Gives the plain messages of one file their scopes, sessions and ids. */
export class Conversations {
  readonly #ids = new MessageIds();
  readonly #dates: Dates;
  readonly #reading: Reading;
  readonly #attempt: Attempt;

  constructor(dates: Dates, reading: Reading, attempt: Attempt) {
    this.#dates = dates;
    this.#reading = reading;
    this.#attempt = attempt;
  }

  /** An object with a list of messages. */
  read(value: JsonObject, line: number, format: ImportFormat): Piece[] {
    const fields = new Fields(value);
    const messages = fields.take(messageLists) as Json[];
    const name = fields.name([...aliases.session, "id", "uuid"]) ?? this.#reading.settings.session;
    const session = name ?? this.#sessionOf(fields, messages);
    const around = {
      fields,
      session,
      named: name !== undefined,
      time: this.#dates.read(fields.take(aliases.time), line),
    };
    return messages.flatMap((each, i) =>
      this.#attempt(line, `Message ${i + 1}: `, () => [this.message(objectOf(each), line, format, around)]),
    );
  }

  message(row: JsonObject, line: number, format: ImportFormat, around?: Conversation): EventPiece {
    const { owners, settings } = this.#reading;
    const fields = messageFields(row);
    const hasRole = [aliases.role, aliases.type, aliases.speaker].some((names) => fields.peek(names) !== undefined);
    // A row of an unknown shape is told so before it is asked whose it is.
    if (fields.peek(aliases.text) === undefined) eventOf(messageFields(row), this.#dates, line);
    const scope = owners.scopeOf(fields, around?.fields, line);
    const event = eventOf(fields, this.#dates, line);
    const inSession = around?.named || (event.session ?? settings.session) !== undefined;
    event.session ??= around?.session ?? settings.session;
    event.time ??= around?.time;
    this.#noteGaps(event, fields, hasRole);

    if (event.id !== undefined) event.id = around ? digest(around.session, event.id) : event.id;
    else if (inSession || event.time !== undefined) event.id = this.#ids.byContent(scope, event);
    else {
      const { placeId, ...both } = this.#ids.byPlace(scope, event);
      return { line, format, scope, event: { ...event, ...both }, placeId };
    }
    return { line, format, scope, event };
  }

  noteRefused(): void {
    this.#ids.noteRefused();
  }

  /** A time or a speaker may be there under a name that we do not know. */
  #noteGaps(event: EventInput, fields: Fields, hasRole: boolean): void {
    const { notes } = this.#reading;
    const unread = fields.names().slice(0, 6).join(", ").slice(0, 120);
    const advice = (name: string) => (unread ? ` (if one of ${unread} holds it, rename that to ${name})` : "");
    if (event.time === undefined) notes.count(`Messages that have no time, dated today${advice("created_at")}`);
    if (!hasRole && unread) notes.count(`Messages that name no speaker, taken as the user's${advice("speaker")}`);
    if (!event.text?.trim()) notes.count("Messages with no text, stored for their images or tool calls");
  }

  /** From how it opens, so that a conversation that has grown keeps its ids, and its erased turns stay erased. */
  #sessionOf(fields: Fields, messages: Json[]): string {
    const roles = messages.map((each) => (isJsonObject(each) ? new Fields(each).word(aliases.role) : ""));
    const opening = messages.slice(0, roles.findIndex((role) => role !== "system" && role !== "developer") + 2);
    const heading = [aliases.time, ...ownerKeys.map((key) => [plainName(key)])].map(
      (names) => fields.peek(names) ?? null,
    );
    return this.#ids.numbered(digest(canonicalJson([heading, opening])));
  }
}
