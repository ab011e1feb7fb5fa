import { Assembler } from "stream-json/core/assembler.js";
import { jsonParser, type Token } from "stream-json/core/parser.js";
import { IngatError, messageOf } from "../core/errors.ts";
import { refusal } from "./fields.ts";
import type { Row } from "./types.ts";

/** A list under one of these keys of the outermost object holds the rows, as in mem0's `{ "results": […] }`. */
const listKeys = new Set(["results", "memories", "conversations", "sessions", "events", "data", "items", "rows"]);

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
    let value: unknown;
    try {
      value = json === "" ? undefined : JSON.parse(json);
    } catch (error) {
      yield { line, problem: `The line is not JSON: ${messageOf(error)}` };
    }
    const list = Object.entries(value ?? {}).find(([key, list]) => listKeys.has(key) && Array.isArray(list))?.[1];
    for (const each of (list as unknown[] | undefined) ?? (value === undefined ? [] : [value]))
      yield { line, value: each };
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
  const { getManyValues, isMany, none } = await import("stream-chain/defs.js");
  const tokenize = jsonParser({ streamValues: false, jsonStreaming: true, maxDepth: 200 });
  const outer = new Assembler();
  const item = new Assembler();
  let state: "outer" | "list" = "outer";
  let hadList = false;
  let line = 1;
  let startLine = 1;

  function* take(token: Token): Generator<Row> {
    if (state === "list") {
      if (item.done && token.name === "endArray") state = "outer";
      else {
        if (item.done) startLine = line;
        if (item.consume(token).done) yield { line: startLine, value: item.current };
      }
    } else if (token.name === "startArray" && (outer.done || (outer.depth === 1 && listKeys.has(outer.key ?? "")))) {
      state = "list";
      hadList = !outer.done;
    } else {
      if (outer.done) [startLine, hadList] = [line, false];
      if (outer.consume(token).done && !hadList) yield { line: startLine, value: outer.current };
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
