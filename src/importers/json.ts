import { getManyValues, isMany, none } from "stream-chain/defs.js";
import { Assembler } from "stream-json/core/assembler.js";
import { jsonParser, type Token } from "stream-json/core/parser.js";
import { IngatError, messageOf } from "../core/errors.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { isTelegramChat } from "./formats/telegram.ts";
import { aliases, ownerKeys, plainName, refusal } from "./reading/fields.ts";
import type { Row } from "./reading/types.ts";

/** A list under one of these keys of the outermost object holds the rows, as in mem0's `{ "results": […] }`. */
const listKeys = new Set([
  "results",
  "memories",
  "conversations",
  "sessions",
  "events",
  "data",
  "items",
  "rows",
  "entities",
  "relations",
]);

/** In characters: the most that is held at once, be it a line, a conversation or a file that is not streamed. */
export const longestValue = 200_000_000;

const longestWait = 10_000_000;

const tooLong = (line: number) =>
  new IngatError("too_large", `Line ${line}: one row is over ${longestValue / 1e6} MB.`);

export const opensAsJson = (head: string) => /^\s*(\{|\[\s*([[\]{"\d]|$))/.test(head);

const rowKeys = new Set([...aliases.text, ...aliases.memory, "role", "messages", "mapping", "record"]);
const inheritedKeys = new Set([...aliases.session, ...ownerKeys.map(plainName)]);

/** A row may have a list of its own under such a key. */
const isRow = (object: JsonObject) => Object.keys(object).some((key) => rowKeys.has(plainName(key)));

/** A row of a list, with the session and the ids that stand beside the list. */
function within(outer: JsonObject, row: unknown): unknown {
  const ids = Object.entries(outer).filter(([key]) => inheritedKeys.has(plainName(key)));
  return isJsonObject(row) && ids.length > 0 ? { ...Object.fromEntries(ids), ...row } : row;
}

const idsIn = (outer: JsonObject) => Object.keys(outer).filter((key) => inheritedKeys.has(plainName(key)));

function* rowsIn(value: unknown, line: number): Generator<Row> {
  const outer = isJsonObject(value) && !isRow(value) ? value : {};
  const lists = Object.entries(outer).flatMap(([key, list]) =>
    listKeys.has(key) && Array.isArray(list) ? [list] : [],
  );
  if (lists.length === 0) return yield { line, value };
  for (const row of lists.flat()) yield { line, value: within(outer, row) };
  yield pageOf(outer, lists.flat().length, line);
}

function pageOf({ count, total, next, has_more: more }: JsonObject, rows: number, line: number): Row {
  return {
    line,
    page: { rows, count: [count, total].find((each) => typeof each === "number"), hasNext: Boolean(next || more) },
  };
}

function parses(line: string): boolean {
  try {
    return typeof JSON.parse(line) === "object";
  } catch {
    return false;
  }
}

/** JSON Lines has a whole value on its first line or, if that one is damaged, unindented on its second. */
function isJsonLines(head: string): boolean {
  const [first = "", second = "", third] = head.split("\n").filter((line) => line.trim() !== "");
  if (parses(first)) return true;
  return /^\s*\{.*[^[{,\s]\s*$/s.test(first) && third !== undefined && second.startsWith("{") && parses(second);
}

export function readJson(head: string, text: AsyncIterable<string>): AsyncGenerator<Row> {
  // One line alone may be a whole file's list.
  return head.trim().includes("\n") && isJsonLines(head) ? readLines(text) : readValues(text);
}

/** Pieces that end at a line's end, or at a chunk's. */
async function* linePieces(text: AsyncIterable<string>): AsyncGenerator<string[]> {
  for await (const chunk of text) yield chunk.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

/** A line that is damaged is reported, and the others are read. */
async function* readLines(text: AsyncIterable<string>): AsyncGenerator<Row> {
  let line = 1;
  let open = "";
  function* close(): Generator<Row> {
    // Files that were joined keep their byte-order marks, which count as space here.
    const json = open.trim();
    try {
      if (json !== "") yield* rowsIn(JSON.parse(json), line);
    } catch (error) {
      yield { line, problem: `The line is not JSON: ${messageOf(error)}` };
    }
    line++;
    open = "";
  }
  for await (const pieces of linePieces(text)) {
    for (const piece of pieces) {
      open += piece;
      if (open.length > longestValue) throw tooLong(line);
      if (piece.endsWith("\n")) yield* close();
    }
  }
  yield* close();
}

/** Holds one row at a time: an item of the outermost list, or else an outermost value. */
async function* readValues(text: AsyncIterable<string>): AsyncGenerator<Row> {
  const tokenize = jsonParser({ streamValues: false, jsonStreaming: true, maxDepth: 200 });
  const outer = new Assembler();
  const item = new Assembler();
  let inList = false;
  /** Of the outermost value's lists: how many rows they had, and how many ids stood before them. */
  let listed: { rows: number; ids: number } | undefined;
  /** An owner's id may come after its rows, as when keys are sorted, so a short list waits for its object to end. */
  let waiting: { line: number; value: unknown }[] | undefined;
  let held = 0;
  let line = 1;
  let startLine = 1;

  const around = () => (!outer.done && isJsonObject(outer.current) ? outer.current : {});
  const inChat = () => !outer.done && outer.key === "messages" && isTelegramChat(around());
  const opensList = () =>
    outer.done || inChat() || (outer.depth === 1 && listKeys.has(outer.key ?? "") && !isRow(around()));

  function* release(rows: { line: number; value: unknown }[], beside: JsonObject): Generator<Row> {
    [waiting, held] = [undefined, 0];
    for (const { line, value } of rows) yield { line, value: within(beside, value) };
  }

  function* take(token: Token): Generator<Row> {
    if (inList) {
      inList = !(item.done && token.name === "endArray");
      if (item.done) startLine = line;
      if (!inList || !item.consume(token).done) return;
      if (listed) listed.rows++;
      // A chat can be years long, so each of its messages is a row, as a chat of one message.
      const row = { line: startLine, value: inChat() ? { ...around(), messages: [item.current] } : item.current };
      waiting?.push(row);
      if (waiting && held < longestWait) return;
      yield* release(waiting ?? [row], around());
    } else if (token.name === "startArray" && opensList()) {
      inList = true;
      if (!listed && !outer.done && !inChat()) waiting = [];
      listed ??= { rows: 0, ids: idsIn(around()).length };
    } else {
      if (outer.done) [startLine, listed] = [line, undefined];
      if (!outer.consume(token).done) return;
      const value = outer.current as JsonObject;
      const late = listed && !waiting && idsIn(value)[listed.ids];
      yield* release(waiting ?? [], value);
      if (!listed || isRow(value)) return yield { line: startLine, value };
      if (late) throw refusal(`Line ${line}: ${late} comes after the rows that it is about. Move it before them.`);
      yield pageOf(value, listed.rows, line);
    }
  }
  function* feed(piece: string | typeof none): Generator<Row> {
    const tokens = tokenize(piece as string);
    if (isMany(tokens)) for (const token of getManyValues(tokens)) yield* take(token as Token);
  }

  try {
    for await (const pieces of linePieces(text)) {
      for (const piece of pieces) {
        held += piece.length;
        if (held > longestValue) throw tooLong(startLine);
        yield* feed(piece);
        if (piece.endsWith("\n")) line++;
      }
    }
    yield* feed(none);
  } catch (error) {
    if (error instanceof IngatError) throw error;
    const cause = messageOf(error).replace(/^Parser (cannot parse input:|has) /, "");
    throw refusal(`Line ${line}: the file is cut off, or is not JSON (${cause}).`);
  }
}
