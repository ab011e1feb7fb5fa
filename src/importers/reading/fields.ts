import { IngatError } from "../../core/errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";

/** What sources call each field, the likeliest first. */
export const aliases = {
  text: ["content", "text", "message", "body", "parts"],
  memory: ["memory", "fact"],
  id: ["eventid", "messageid", "id"],
  session: ["sessionid", "session", "conversationid", "threadid", "chatid"],
  type: ["eventtype", "type"],
  role: ["role"],
  speaker: ["speaker", "name", "author", "sender", "sendername", "from", "username", "user"],
  time: ["createdat", "createtime", "timestamp", "created", "datetime", "sentat", "date", "time", "ts", "timestampms"],
  updated: ["updatedat", "updatetime"],
  expires: ["expirationdate"],
  topics: ["categories"],
  metadata: ["metadata"],
  payload: ["payload"],
} as const;

/** The ids that can say whose a row is, the likeliest first. */
export const ownerKeys = ["user_id", "agent_id", "app_id", "run_id"];

/** `Session ID`, `session_id` and `sessionId` are one name. */
export const plainName = (name: string) =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]/gu, "");

export const refusal = (message: string) => new IngatError("invalid_input", message);

/** Stops the whole import, where a refusal skips one row. */
export class Unsettled extends IngatError {
  constructor(message: string) {
    super("invalid_input", message);
  }
}

const formatsRead =
  "Ingat reads the exports of ChatGPT, Claude, Slack, Telegram, WhatsApp, mem0, the MCP memory server and Ingat; the transcripts of Claude Code and Codex; Markdown memory files; and messages as JSON, CSV or labelled lines.";

/** A whole file that is in no format that we read. `found` says what it holds instead. */
export class UnknownFormat extends IngatError {
  readonly found: string;

  constructor(found: string, listsFormats = true) {
    super("invalid_input", listsFormats ? `${found} ${formatsRead}` : found);
    this.found = found;
  }
}

/** A row that is neither a message nor a memory. */
export class UnknownShape extends IngatError {
  constructor(message: string) {
    super("invalid_input", message);
  }
}

export function objectOf(value: unknown): JsonObject {
  if (isJsonObject(value)) return value;
  throw new UnknownShape(
    `Expected an object with a role and content, not ${String(JSON.stringify(value)).slice(0, 40)}.`,
  );
}

/** A row's fields. Those that nobody takes become its metadata, so nothing is lost. */
export class Fields {
  readonly #left = new Map<string, [name: string, value: Json]>();

  constructor(row: JsonObject) {
    for (const [name, value] of Object.entries(row)) {
      if (value === null || value === undefined) continue;
      const key = plainName(name);
      this.#left.set(this.#left.has(key) ? ` ${name}` : key, [name, value]);
    }
  }

  /** The first of these that the row has. */
  peek(names: readonly string[]): Json | undefined {
    return this.#left.get(names.find((name) => this.#left.has(name)) ?? "")?.[1];
  }

  take(names: readonly string[]): Json | undefined {
    const value = this.peek(names);
    if (value !== undefined) this.#left.delete(names.find((name) => this.#left.has(name)) ?? "");
    return value;
  }

  /** A field that holds a word, such as a type, as {@link plainName} spells it. It is not taken. */
  word(names: readonly string[]): string {
    const value = this.peek(names);
    return typeof value === "string" ? plainName(value) : "";
  }

  /** An id or a name, which a source may hold as a number. */
  name(names: readonly string[], keep = false): string | undefined {
    const spelled = this.#left.get(names.find((name) => this.#left.has(name)) ?? "")?.[0];
    const value = keep ? this.peek(names) : this.take(names);
    if (value === undefined || typeof value === "string") return value?.trim() || undefined;
    if (Number.isSafeInteger(value)) return String(value);
    throw refusal(`${JSON.stringify(value).slice(0, 40)} cannot be read exactly as ${spelled}. Write it as a string.`);
  }

  /** Of the fields that nobody has taken. */
  names(): string[] {
    return [...this.#left.values()].map(([name]) => name);
  }

  metadata(): JsonObject {
    const given = fromJsonText(this.take(aliases.metadata));
    const rest = Object.fromEntries(this.#left.values());
    if (given === undefined || given === null) return rest;
    if (isJsonObject(given)) return { ...rest, ...given };
    throw refusal(`The metadata must be a JSON object, not ${JSON.stringify(given).slice(0, 60)}.`);
  }
}

/** A table holds JSON as text. Other text stays as it is. */
export function fromJsonText(value: Json | undefined): Json | undefined {
  if (typeof value !== "string") return value;
  try {
    return value.trim() === "" ? undefined : JSON.parse(value);
  } catch {
    return value;
  }
}
