import { isJsonObject, type Json } from "../../core/json.ts";
import { foldAccents } from "../../core/text.ts";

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

/** A piece of text to look for, whatever its case, accents and spacing. */
export class Needle {
  readonly text: string;

  constructor(text: string) {
    this.text = fold(text).trim();
  }

  isIn(text: string | null): boolean {
    if (text === null || this.text === "") return false;
    const read = asRead(text);
    return fold(text).includes(this.text) || (read !== text && fold(read).includes(this.text));
  }

  isInId(id: string | null): boolean {
    return id !== null && (generatedId.test(id) ? id === this.text : this.isIn(id));
  }

  /** In a key, a string or a number of some stored JSON. */
  isInJson(json: string | null): boolean {
    return json !== null && this.isInValue(JSON.parse(json));
  }

  isInValue(value: Json): boolean {
    if (Array.isArray(value)) return value.some((item) => this.isInValue(item));
    if (isJsonObject(value)) return Object.entries(value).some(([key, item]) => this.isIn(key) || this.isInValue(item));
    return (typeof value === "string" || typeof value === "number") && this.isIn(String(value));
  }

  /** A stored list or map without the innermost members that hold the text. */
  prune(json: string): string {
    return JSON.stringify(this.pruneValue(JSON.parse(json)));
  }

  pruneValue(value: Json): Json {
    const stays = (item: Json) => typeof item === "object" || !this.isInValue(item);
    if (Array.isArray(value)) return value.filter(stays).map((item) => this.pruneValue(item));
    if (!isJsonObject(value)) return value;
    const kept = Object.entries(value).filter(([key, item]) => !this.isIn(key) && stays(item));
    return Object.fromEntries(kept.map(([key, item]) => [key, this.pruneValue(item)]));
  }
}
