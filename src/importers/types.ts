import { z } from "zod";
import type { Progress } from "../core/contracts.ts";
import type { EventInput } from "../core/event.ts";
import { type Scope, scopeShape } from "../core/scope.ts";
import { nameShape } from "../core/shapes.ts";

/** A file's path, the records of an export, rows as a JSON file would hold them, or a Memory Bank. */
export type ImportSource = string | Iterable<unknown> | AsyncIterable<unknown> | MemoryBankSource;

export interface MemoryBankSource {
  /** `projects/…/locations/…/reasoningEngines/…`, or its full URL. */
  memoryBank: string;
  /** An OAuth access token. It is sent only to that address. */
  token?: string | undefined;
}

const callback = <Argument>() =>
  z.custom<(argument: Argument) => void>((value) => typeof value === "function", "expected a function").optional();

export const importOptionsShape = z.strictObject({
  /** Whose data it is. */
  scope: scopeShape.optional(),
  /** The columns or fields that make each row's scope, added to `scope`. */
  scopeKeys: z.array(nameShape).min(1).optional(),
  /** For messages that name no session. */
  session: nameShape.optional(),
  /** How to read a date such as 03/04/2026. */
  dateOrder: z.enum(["dmy", "mdy"]).optional(),
  /** Instead of detecting it. */
  encoding: z.string().optional(),
  /** For a file whose first line misleads. `json` covers JSON Lines, `csv` any delimiter, and `unquoted` a table whose quotation marks are text. */
  readAs: z.enum(["json", "csv", "unquoted"]).optional(),
  /** False keeps the messages from every language model. */
  learn: z.boolean().default(true),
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
  /** Where the row starts in the file, or its place in an iterable or a listing. */
  line: number;
  message: string;
}

export type ImportFormat = "ingat" | "messages" | "chatgpt" | "mem0" | "memory-bank";

export interface ImportReport {
  format: ImportFormat;
  /** A file's. */
  encoding?: string;
  dryRun: boolean;
  added: Record<"events" | "memories" | "sessions" | "items" | "documents" | "jobs", number>;
  /** What was left out because it was there already, has been erased here, has expired, or has a problem. */
  skipped: Record<"existing" | "erased" | "expired" | "refused", number>;
  /** The first hundred. */
  problems: ImportProblem[];
  /** What else to know: what was left out or assumed. */
  notes: string[];
}

/** What became of an event or a record. Only `added` changed anything. */
export type Outcome = "added" | "existing" | "erased" | "expired" | { problem: string };

/** `alias` is another id that an earlier import may have given it. */
export type ImportedEvent = EventInput & { alias?: string };

/** All that an import needs from outside this folder. */
export interface Destination {
  /** The version of the exports that it restores. */
  exportVersion: number;
  addEvents(scope: Scope, events: ImportedEvent[], options: { learn: boolean; dryRun: boolean }): Promise<Outcome[]>;
  /** Takes records as an export holds them. */
  addRecords(records: unknown[], options: { dryRun: boolean }): Promise<Outcome[]>;
  /** Whether the write that stored this event stored another after it, in the same session or in none. */
  isFollowed(scope: Scope, id: string): Promise<boolean>;
  readMemoryBank(source: MemoryBankSource, settings: Settings): AsyncIterable<Piece>;
}

/** A value read from a source, or why that line could not be read. */
export type Row = { line: number } & ({ value: unknown } | { problem: string });

export interface EventPiece {
  line: number;
  format: ImportFormat;
  scope: Scope;
  event: ImportedEvent;
  /** For a message with no id, time or session: the id made from it and the messages before it. */
  placeId?: string;
}

/** What a row turns into. */
export type Piece = EventPiece | ({ line: number } & ({ format: ImportFormat; record: unknown } | { problem: string }));
