import { asIngatError, throwIfAborted } from "../core/errors.ts";
import { eventInputShape } from "../core/event.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { parse } from "../core/shapes.ts";
import { Conversations, messageLists } from "./conversations.ts";
import { chatGptConversation, isChatGptConversation } from "./formats/chatgpt.ts";
import { claudeConversation, claudeMemories, isClaudeConversation } from "./formats/claude.ts";
import { ExportCheck, isExported } from "./formats/ingat.ts";
import { markdownFacts } from "./formats/markdown.ts";
import { graphFindings, isGraphRow } from "./formats/mcp-memory.ts";
import { factOf } from "./formats/mem0.ts";
import { isSlackMessage, slackMessage } from "./formats/slack.ts";
import { telegramChats, telegramMessage } from "./formats/telegram.ts";
import { type Host, hostOf, readTranscript } from "./formats/transcripts.ts";
import type { Dates } from "./reading/dates.ts";
import { aliases, Fields, objectOf, UnknownFormat, UnknownShape, Unsettled } from "./reading/fields.ts";
import { objectsIn } from "./reading/loose.ts";
import { Ownerless } from "./reading/owners.ts";
import type { Reading } from "./reading/reading.ts";
import type { Finding, Piece, Row } from "./reading/types.ts";

/** Turns the rows of one file, named `file`, into events and records, by what each row holds. */
export async function* recognise(
  rows: AsyncIterable<Row>,
  file: string,
  dates: Dates,
  reading: Reading,
): AsyncGenerator<Piece> {
  const { settings, owners, notes } = reading;
  const conversations = new Conversations(dates, reading, attempt);
  let ownerless: Ownerless | undefined;
  let unknown: UnknownShape | undefined;
  let hasRead = false;

  function attempt(line: number, where: string, make: () => Piece[]): Piece[] {
    try {
      return make();
    } catch (error) {
      if (error instanceof Unsettled) throw error;
      if (error instanceof Ownerless) ownerless ??= error;
      if (error instanceof UnknownShape) unknown ??= error;
      conversations.noteRefused();
      return [{ line, problem: where + asIngatError(error).message }];
    }
  }

  function pieceOf(finding: Finding, line: number, row: JsonObject = {}): Piece {
    const { format } = finding;
    const scope = (!settings.scope && finding.home) || owners.scopeOf(new Fields(row), undefined, line);
    if ("memory" in finding) return { line, format, scope, memory: finding.memory };
    parse(eventInputShape, finding.event, "The message");
    return { line, format, scope, event: finding.event, hasOwnId: true };
  }

  function piecesOf(given: unknown, line: number): Piece[] {
    const row = objectOf(Array.isArray(given) ? { messages: given } : given);
    const found = (findings: Finding[], from = row) => findings.map((finding) => pieceOf(finding, line, from));
    const each = (messages: unknown, read: (message: JsonObject) => Finding[]) =>
      objectsIn(messages).flatMap((message) => attempt(line, "", () => found(read(message), message)));

    if (isChatGptConversation(row)) {
      const pieces = conversations.read(chatGptConversation(row, notes), line, "chatgpt");
      const learn = row.is_do_not_remember !== true;
      if (!learn) notes.count("Conversations marked not to be remembered, stored but never learned from");
      return pieces.map((piece) => ({ ...piece, hasOwnId: true, learn }));
    }
    if (isClaudeConversation(row)) return conversations.read(claudeConversation(row, notes), line, "claude");
    const remembered = claudeMemories(row)?.flatMap((markdown) => markdownFacts(markdown));
    if (remembered) return found(remembered.map(({ memory }) => ({ format: "claude", memory })));
    const chats = telegramChats(row);
    if (chats)
      return chats.flatMap((chat) => each(chat.messages, (one) => telegramMessage(one, chat, line, dates, reading)));
    if (isSlackMessage(row)) return found(slackMessage(row, file, reading));
    if (objectsIn(row.messages).some(isSlackMessage))
      return each(row.messages, (one) => slackMessage(one, file, reading));
    if (isGraphRow(row)) return found(graphFindings(row));

    const fields = new Fields(row);
    if (Array.isArray(fields.peek(messageLists))) return conversations.read(row, line, "messages");
    if (fields.peek(aliases.text) !== undefined || fields.peek(aliases.memory) === undefined)
      return [conversations.message(row, line, "messages")];
    return [{ line, format: "mem0", record: factOf(fields, owners.scopeOf(fields, undefined, line), dates, line) }];
  }

  let check: ExportCheck | undefined;
  function* take(row: Row): Generator<Piece> {
    if ("page" in row) return reading.pages.add(row.page);
    if ("finding" in row) return yield* attempt(row.line, "", () => [pieceOf(row.finding, row.line)]);
    if (!check && "value" in row && isExported(row.value)) check = new ExportCheck(settings, reading.exportVersion);
    if (check) return yield* check.take(row);
    if ("value" in row) return yield* attempt(row.line, "", () => piecesOf(row.value, row.line));
    conversations.noteRefused();
    yield row;
  }

  const { host, all } = await peekHost(rows);
  for await (const row of host ? readTranscript(host, all, reading) : all) {
    throwIfAborted(settings.signal);
    for (const piece of take(row)) {
      hasRead ||= !("problem" in piece);
      yield piece;
    }
  }
  check?.finish();
  if (!hasRead && ownerless) throw ownerless;
  if (!hasRead && unknown) throw new UnknownFormat(unknown.message);
  if (dates.assumedUtc)
    notes.add("Times that name no zone were read as UTC. To read them in another, use --time-zone.");
}

/** A transcript can open with many lines of bookkeeping, each of which has a `type`. */
export async function peekHost(rows: AsyncIterable<Row>): Promise<{ host?: Host; all: AsyncGenerator<Row> }> {
  const iterator = rows[Symbol.asyncIterator]();
  const peeked: Row[] = [];
  let host: Host | undefined;
  while (!host && peeked.length < 100) {
    const { done, value: row } = await iterator.next();
    if (done) break;
    peeked.push(row);
    if ("problem" in row) continue;
    if (!("value" in row) || !isJsonObject(row.value) || typeof row.value.type !== "string") break;
    host = hostOf(row.value);
  }
  async function* all(): AsyncGenerator<Row> {
    try {
      yield* peeked;
      for (let next = await iterator.next(); !next.done; next = await iterator.next()) yield next.value;
    } finally {
      await iterator.return?.();
    }
  }
  return { host, all: all() };
}
