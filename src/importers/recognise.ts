import { asIngatError, throwIfAborted } from "../core/errors.ts";
import { digest } from "../core/ids.ts";
import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../core/json.ts";
import { chatGptConversation } from "./chatgpt.ts";
import type { Dates } from "./dates.ts";
import { ExportCheck, isHeader } from "./export-check.ts";
import { aliases, Fields, ownerKeys, plainName, refusal, Unsettled } from "./fields.ts";
import { factOf } from "./mem0.ts";
import { MessageIds } from "./message-ids.ts";
import { eventOf } from "./messages.ts";
import { Ownerless, Owners } from "./owners.ts";
import type { Destination, ImportFormat, Piece, Row, Settings } from "./types.ts";

const messageLists = ["messages", "chatmessages", "turns"];

interface Conversation {
  fields: Fields;
  session: string;
  /** False when the session was made up from how it opens. */
  named: boolean;
  time: string | undefined;
}

/** Turns rows into events and records, by what each row holds. */
export async function* recognise(
  rows: AsyncIterable<Row>,
  settings: Settings,
  dates: Dates,
  { exportVersion }: Destination,
): AsyncGenerator<Piece> {
  const owners = new Owners(settings);
  const ids = new MessageIds();
  let ownerless: Ownerless | undefined;

  function attempt(line: number, where: string, make: () => Piece[]): Piece[] {
    try {
      return make();
    } catch (error) {
      if (error instanceof Unsettled) throw error;
      if (error instanceof Ownerless) ownerless ??= error;
      ids.noteRefused();
      return [{ line, problem: where + asIngatError(error).message }];
    }
  }

  function message(fields: Fields, line: number, format: ImportFormat, around?: Conversation): Piece {
    const scope = owners.scopeOf(fields, around?.fields, line);
    const event = eventOf(fields, dates, line);
    const inSession = around?.named || (event.session ?? settings.session) !== undefined;
    event.session ??= around?.session ?? settings.session;
    event.time ??= around?.time;
    if (event.id !== undefined) event.id = around ? digest(around.session, event.id) : event.id;
    else if (inSession || event.time !== undefined) event.id = ids.byContent(scope, event);
    else {
      const { placeId, ...both } = ids.byPlace(scope, event);
      return { line, format, scope, event: { ...event, ...both }, placeId };
    }
    return { line, format, scope, event };
  }

  /** From how it opens, so that a conversation that has grown keeps its ids, and its erased turns stay erased. */
  function sessionOf(fields: Fields, messages: Json[]): string {
    const roles = messages.map((each) => (isJsonObject(each) ? new Fields(each).word(aliases.role) : ""));
    const opening = messages.slice(0, roles.findIndex((role) => role !== "system" && role !== "developer") + 2);
    const heading = [aliases.time, ...ownerKeys.map((key) => [plainName(key)])].map(
      (names) => fields.peek(names) ?? null,
    );
    return ids.numbered(digest(canonicalJson([heading, opening])));
  }

  function conversation(value: JsonObject, line: number, format: ImportFormat): Piece[] {
    const fields = new Fields(value);
    const messages = fields.take(messageLists) as Json[];
    const name = fields.name([...aliases.session, "id", "uuid"]) ?? settings.session;
    const session = name ?? sessionOf(fields, messages);
    const around = { fields, session, named: name !== undefined, time: dates.read(fields.take(aliases.time), line) };
    return messages.flatMap((each, i) =>
      attempt(line, `Message ${i + 1}: `, () => [message(new Fields(objectOf(each)), line, format, around)]),
    );
  }

  function piecesOf(given: unknown, line: number): Piece[] {
    const value = objectOf(Array.isArray(given) ? { messages: given } : given);
    if (isJsonObject(value.mapping)) return conversation(chatGptConversation(value), line, "chatgpt");
    const fields = new Fields(value);
    if (Array.isArray(fields.peek(messageLists))) return conversation(value, line, "messages");
    if (fields.peek(aliases.text) !== undefined || fields.peek(aliases.memory) === undefined)
      return [message(fields, line, "messages")];
    return [{ line, format: "mem0", record: factOf(fields, owners.scopeOf(fields, undefined, line), dates, line) }];
  }

  let check: ExportCheck | undefined;
  for await (const row of rows) {
    throwIfAborted(settings.signal);
    if (!check && "value" in row && isExported(row.value)) check = new ExportCheck(settings, exportVersion);
    if (check) yield* check.take(row);
    else if ("value" in row) yield* attempt(row.line, "", () => piecesOf(row.value, row.line));
    else {
      ids.noteRefused();
      yield row;
    }
  }
  check?.finish();
  if (ownerless && !owners.found) throw ownerless;
}

/** An export that lost its header must not be read as messages. */
function isExported(value: unknown): boolean {
  return isHeader(value) || (isJsonObject(value) && typeof value.record === "string" && isJsonObject(value.scope));
}

function objectOf(value: unknown): JsonObject {
  if (isJsonObject(value)) return value;
  throw refusal(`Expected an object with a role and content, not ${String(JSON.stringify(value)).slice(0, 40)}.`);
}
