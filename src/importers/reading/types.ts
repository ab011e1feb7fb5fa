import { z } from "zod";
import type { Progress } from "../../core/contracts.ts";
import type { EventInput } from "../../core/event.ts";
import type { Json } from "../../core/json.ts";
import { type Scope, scopeShape } from "../../core/scope.ts";
import { nameShape } from "../../core/shapes.ts";

/** The path of a file, folder or zip; several of those; an export's records; rows as JSON would hold them; a Memory Bank. */
export type ImportSource = string | { files: string[] } | Iterable<unknown> | AsyncIterable<unknown> | MemoryBankSource;

export interface MemoryBankSource {
  /** `projects/…/locations/…/reasoningEngines/…`, or its full URL. */
  memoryBank: string;
  /** An OAuth access token. It is sent only to that address. */
  token?: string | undefined;
}

export const filesShape = z.strictObject({ files: z.array(z.string()).min(1) });

const callback = <Argument>() =>
  z.custom<(argument: Argument) => void>((value) => typeof value === "function", "expected a function").optional();

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

export const importOptionsShape = z.strictObject({
  /** Whose data it is. */
  scope: scopeShape.optional(),
  /** The columns or fields that make each row's scope, added to `scope`. */
  scopeKeys: z.array(nameShape).min(1).optional(),
  /** For messages that name no session. */
  session: nameShape.optional(),
  /** How to read a date such as 03/04/2026. */
  dateOrder: z.enum(["dmy", "mdy"]).optional(),
  /** The zone of times that name none, such as `Europe/Paris`. The default is UTC. */
  timeZone: z.string().refine(isTimeZone, "expected a zone such as Europe/Paris").optional(),
  /** Instead of detecting it. */
  encoding: z.string().optional(),
  /** For a file whose first line misleads. `json` covers JSON Lines, `csv` any delimiter, and `unquoted` a table whose quotation marks are text. */
  readAs: z.enum(["json", "csv", "unquoted", "markdown"]).optional(),
  /** False keeps the messages from every language model. */
  learn: z.boolean().default(true),
  /** False keeps the secrets in a coding agent's transcript. */
  redactTranscripts: z.boolean().default(true),
  /** Counts what would be added, and stores nothing. */
  dryRun: z.boolean().default(false),
  /** Hears of every row that was refused. */
  onProblem: callback<ImportProblem>(),
  onProgress: callback<Progress>(),
  signal: z.instanceof(AbortSignal).optional(),
});
export type ImportOptions = z.input<typeof importOptionsShape>;
export type Settings = z.output<typeof importOptionsShape>;

export interface ImportProblem {
  /** Given when there are several. */
  file?: string;
  /** Where the row starts in the file, or its place in an iterable or a listing. 0 stands for the whole file. */
  line: number;
  message: string;
}

export type ImportFormat =
  | "ingat"
  | "messages"
  | "chatgpt"
  | "claude"
  | "claude-code"
  | "codex"
  | "slack"
  | "telegram"
  | "whatsapp"
  | "mem0"
  | "mcp-memory"
  | "markdown"
  | "memory-bank";

export interface ImportReport {
  /** Of the last thing that was read. */
  format: ImportFormat;
  /** A single file's. */
  encoding?: string;
  dryRun: boolean;
  added: Record<"events" | "memories" | "sessions" | "items" | "documents" | "jobs", number>;
  /** What was left out because it was there already, has been erased here, has expired, or has a problem. */
  skipped: Record<"existing" | "erased" | "expired" | "refused", number>;
  /** The first hundred. */
  problems: ImportProblem[];
  /** What else to know: what was left out or assumed. */
  notes: string[];
  files?: { read: string[]; skipped: { file: string; reason: string }[] };
}

/** What became of an event or a record. Only `added` changed anything. */
export type Outcome = "added" | "existing" | "erased" | "expired" | { problem: string };

/** `alias` is another id that an earlier import may have given it. */
export type ImportedEvent = EventInput & { alias?: string };

/** All that an import needs from outside this folder. */
export interface Destination {
  /** The newest version of the exports that it restores. */
  exportVersion: number;
  addEvents(scope: Scope, events: ImportedEvent[], options: { learn: boolean; dryRun: boolean }): Promise<Outcome[]>;
  /** Takes records as an export holds them. */
  addRecords(records: unknown[], options: { dryRun: boolean }): Promise<Outcome[]>;
  /** Whether the write that stored this event stored another after it, in the same session or in none. */
  isFollowed(scope: Scope, id: string): Promise<boolean>;
  /** The id of the entity that has this name, if one does. */
  findEntity(scope: Scope, name: string): Promise<string | undefined>;
  readMemoryBank(source: MemoryBankSource, settings: Settings): AsyncIterable<Piece>;
}

/** A fact, or with `entity` and `field` a part of an entity, that another system had already worked out. */
export interface ImportedMemory {
  /** Its name, or `self`. */
  entity?: string;
  field?: string;
  op?: "set" | "add";
  value: Json;
  time?: string;
}

/** What a format's reader found. An event has its id. `home` is its scope when the user gives none. */
export type Finding = { format: ImportFormat; home?: Scope } & ({ event: EventInput } | { memory: ImportedMemory });

/** What stood beside a list of rows, which says whether they are all that there is. */
export interface Page {
  rows: number;
  count: number | undefined;
  hasNext: boolean;
}

/** Something read from a source, or why that line could not be read. */
export type Row = { line: number } & ({ value: unknown } | { problem: string } | { finding: Finding } | { page: Page });

interface Place {
  file?: string;
  line: number;
}

export interface EventPiece extends Place {
  format: ImportFormat;
  scope: Scope;
  event: ImportedEvent;
  /** For a message with no id, time or session: the id made from it and the messages before it. */
  placeId?: string;
  /** The id is the source's own, so a stored event that has it is this message, however its text was read then. */
  hasOwnId?: boolean;
  /** False keeps it from every language model. */
  learn?: boolean;
}

export interface MemoryPiece extends Place {
  format: ImportFormat;
  scope: Scope;
  memory: ImportedMemory;
}

/** What a row turns into. */
export type Piece =
  EventPiece | MemoryPiece | (Place & ({ format: ImportFormat; record: unknown } | { problem: string }));
