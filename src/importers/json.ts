import { getManyValues, isMany, none } from "stream-chain/defs.js";
import { Assembler } from "stream-json/core/assembler.js";
import { jsonParser, type Token } from "stream-json/core/parser.js";
import { IngatError, messageOf } from "../core/errors.ts";
import { isJsonObject, type JsonObject } from "../core/json.ts";
import { aliases, ownerKeys, plainName, refusal } from "./fields.ts";
import type { Row } from "./types.ts";

/** A list under one of these keys of the outermost object holds the rows, as in mem0's `{ "results": […] }`. */
const listKeys = new Set(["results", "memories", "conversations", "sessions", "events", "data", "items", "rows"]);

const rowKeys = new Set([...aliases.text, ...aliases.memory, "role", "messages", "mapping", "record"]);
const inheritedKeys = new Set([...aliases.session, ...ownerKeys.map(plainName)]);

/** A row may have a list of its own under such a key. */
const isRow = (object: JsonObject) => Object.keys(object).some((key) => rowKeys.has(plainName(key)));

/** A row of a list, with the session and the ids that stand beside the list. */
function within(outer: JsonObject, row: unknown): unknown {
  const ids = Object.entries(outer).filter(([key]) => inheritedKeys.has(plainName(key)));
  return isJsonObject(row) && ids.length > 0 ? { ...Object.fromEntries(ids), ...row } : row;
}

function rowsIn(value: unknown): unknown[] {
  if (!isJsonObject(value) || isRow(value)) return [value];
  const list = Object.entries(value).find(([key, list]) => listKeys.has(key) && Array.isArray(list))?.[1];
  return Array.isArray(list) ? list.map((row) => within(value, row)) : [value];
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
      if (json !== "") yield* rowsIn(JSON.parse(json)).map((value) => ({ line, value }));
    } catch (error) {
      yield { line, problem: `The line is not JSON: ${messageOf(error)}` };
    }
    line++;
    open = "";
  }
  for await (const pieces of linePieces(text)) {
    for (const piece of pieces) {
      open += piece;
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
  let hadList = false;
  let line = 1;
  let startLine = 1;

  const around = () => (!outer.done && isJsonObject(outer.current) ? outer.current : {});
  const opensList = () => outer.done || (outer.depth === 1 && listKeys.has(outer.key ?? "") && !isRow(around()));

  function* take(token: Token): Generator<Row> {
    if (inList) {
      inList = !(item.done && token.name === "endArray");
      if (item.done) startLine = line;
      if (inList && item.consume(token).done) yield { line: startLine, value: within(around(), item.current) };
    } else if (token.name === "startArray" && opensList()) {
      inList = true;
      hadList = true;
    } else {
      if (outer.done) [startLine, hadList] = [line, false];
      if (!outer.consume(token).done) return;
      if (!hadList || isRow(outer.current as JsonObject)) yield { line: startLine, value: outer.current };
    }
  }
  function* feed(piece: string | typeof none): Generator<Row> {
    const tokens = tokenize(piece as string);
    if (isMany(tokens)) for (const token of getManyValues(tokens)) yield* take(token as Token);
  }

  try {
    for await (const pieces of linePieces(text)) {
      for (const piece of pieces) {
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
