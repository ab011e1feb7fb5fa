import { isJsonObject, type Json } from "../../core/json.ts";
import { foldAccents, holdsWords } from "../../core/text.ts";
import type { Columns } from "../../store/columns.ts";

const fold = (text: string) =>
  foldAccents(text).replaceAll("’", "'").replaceAll("ς", "σ").replaceAll("ß", "ss").replace(/\s+/g, " ");

/** As a reader sees it: without the escapes of JSON held in a string, and without Markdown's marks. */
function asRead(text: string): string {
  return text
    .replace(/\\(?:u[\da-fA-F]{4}|["\\/nrt])/g, (escaped) => JSON.parse(`"${escaped}"`))
    .replace(/^[ \t]*>[> \t]*|[*_`~[]|\](?:\([^\s()]{0,2000}\))?/gm, "");
}

/** Ids that Ingat made up hold short texts, such as "5531", only by chance. */
const generatedId = /^(?:\d{18}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

export interface TextToErase {
  text: string;
  /** Match parts of words too. */
  withinWords?: boolean;
}

/** A piece of text to look for, whatever its case, accents and spacing. */
export class TextMatcher {
  readonly text: string;

  readonly #holds: (text: string, phrase: string) => boolean;

  constructor({ text, withinWords }: TextToErase) {
    this.#holds = withinWords ? (all, phrase) => all.includes(phrase) : holdsWords;
    this.text = fold(text).trim();
  }

  isIn(text: string | null): boolean {
    if (text === null || this.text === "") return false;
    const read = asRead(text);
    return this.#holds(fold(text), this.text) || (read !== text && this.#holds(fold(read), this.text));
  }

  isInId(id: string | null): boolean {
    return id !== null && (generatedId.test(id) ? id === this.text : this.isIn(id));
  }

  /** Whether the record must go whole, by what its table's columns hold. */
  isInRecord({ columns }: { columns: Columns }, record: object): boolean {
    return Object.entries(record).some(([name, value]) => {
      const { userText } = columns[name] ?? {};
      if (userText === "name" && typeof value === "string") return this.isInId(value);
      return (userText === "name" || userText === "content") && this.isInValue(value);
    });
  }

  /** The record's details that hold the text, without it. Undefined when none does. */
  pruneRecord<Given extends object>({ columns }: { columns: Columns }, record: Given): Partial<Given> | undefined {
    const holding = Object.entries(record).filter(
      ([name, value]) => columns[name]?.userText === "details" && this.isInValue(value),
    );
    const pruned = holding.map(([name, value]) => [name, typeof value === "string" ? null : this.pruneValue(value)]);
    return holding.length > 0 ? Object.fromEntries(pruned) : undefined;
  }

  /** In a key, a string or a number. */
  isInValue(value: Json): boolean {
    if (Array.isArray(value)) return value.some((item) => this.isInValue(item));
    if (isJsonObject(value)) return Object.entries(value).some(([key, item]) => this.isIn(key) || this.isInValue(item));
    return (typeof value === "string" || typeof value === "number") && this.isIn(String(value));
  }

  /** A list or map without the innermost members that hold the text. */
  pruneValue(value: Json): Json {
    const stays = (item: Json) => typeof item === "object" || !this.isInValue(item);
    if (Array.isArray(value)) return value.filter(stays).map((item) => this.pruneValue(item));
    if (!isJsonObject(value)) return value;
    const kept = Object.entries(value).filter(([key, item]) => !this.isIn(key) && stays(item));
    return Object.fromEntries(kept.map(([key, item]) => [key, this.pruneValue(item)]));
  }
}
