import { IngatError } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";

export interface Flag<Value = unknown> {
  about: string;
  /** What the help calls its value. A switch has none. */
  value?: string;
  /** Default: `INGAT_` and the flag's name. */
  variable?: string;
  /** `texts` has one entry for each time that the flag was given. `source` names the flag or its variable. */
  read(texts: string[], source: string): Value;
}

/** By name in camel case: `dryRun` is `--dry-run`. */
export type Flags = Record<string, Flag>;
export type Values<Declared extends Flags> = { [Name in keyof Declared]?: ReturnType<Declared[Name]["read"]> };
export type Environment = Record<string, string | undefined>;

export const usageError = (message: string) => new IngatError("invalid_input", message);

export const spelling = (name: string) => name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);

export const variableOf = (name: string, flag: Flag) =>
  flag.variable ?? `INGAT_${spelling(name).replaceAll("-", "_").toUpperCase()}`;

function single<Value>(value: string, about: string, read: (text: string, source: string) => Value): Flag<Value> {
  return { value, about, read: (texts, source) => read(texts.at(-1) ?? "", source) };
}

/** `a,b` is two items, and `a\,b` is one. */
function items(texts: string[]): string[] {
  return texts
    .flatMap((text) => text.split(/(?<!\\),/))
    .map((item) => item.replaceAll("\\,", ",").trim())
    .filter(Boolean);
}

function scopeOf(texts: string[], source: string): Scope {
  const pairs = new Map<string, string>();
  for (const item of items(texts)) {
    const [key, value] = item.split(/=(.*)/s).map((part) => part.trim());
    if (!key || !value) throw usageError(`${source} takes key=value pairs, such as user_id=ana, not "${item}".`);
    if ((pairs.get(key) ?? value) !== value) throw usageError(`${source} gives "${key}" two values.`);
    pairs.set(key, value);
  }
  // An empty scope must never come to mean everyone.
  if (pairs.size === 0) throw usageError(`${source} is empty. It takes key=value pairs, such as user_id=ana.`);
  return Object.fromEntries(pairs);
}

export const flag = {
  text: (value: string, about: string) => single(value, about, (text) => text),

  /** Where dropping the earlier of two values would leave something undone that the user thinks is done. */
  onlyText: (value: string, about: string): Flag<string> => ({
    value,
    about,
    read([text = "", ...more], source) {
      if (more.some((other) => other !== text))
        throw usageError(`${source} takes one value. Run the command for each.`);
      return text;
    },
  }),

  toggle: (about: string): Flag<boolean> => ({
    about,
    read([text = ""], source) {
      if (/^(1|true|yes|on)$/i.test(text)) return true;
      if (/^(0|false|no|off)$/i.test(text)) return false;
      throw usageError(`${source} must be 1 or 0 (or true or false), not "${text}".`);
    },
  }),

  count: (about: string, most = Number.MAX_SAFE_INTEGER) =>
    single("n", about, (text, source) => {
      if (!/^\d+$/.test(text)) throw usageError(`${source} must be a whole number, not "${text}".`);
      if (Number(text) > most) throw usageError(`${source} is at most ${most}.`);
      return Number(text);
    }),

  choice: <const Choice extends string>(value: string, choices: readonly Choice[], about: string) =>
    single(value, `${about}: ${choices.join(", ")}`, (text, source) => {
      const chosen = choices.find((choice) => choice === text.toLowerCase());
      if (chosen) return chosen;
      throw usageError(`${source} must be one of ${choices.join(", ")}, not "${text}".`);
    }),

  json: (about: string) =>
    single("json", about, (text, source): Record<string, unknown> => {
      try {
        return JSON.parse(text);
      } catch {
        throw usageError(`${source} must be JSON, such as {"channel":"email"}.`);
      }
    }),

  /** Repeated or separated by commas. */
  list: (value: string, about: string): Flag<string[]> => ({ value, about, read: items }),

  /** Pairs, repeated or separated by commas, that make one scope. */
  scope: (about = "Whose memory, such as user_id=ana"): Flag<Scope> => ({ value: "key=value", about, read: scopeOf }),

  /** One scope each time that it is given, or several separated by semicolons. */
  scopes: (about: string): Flag<Scope[]> => ({
    value: "key=value",
    about,
    read: (texts, source) => texts.flatMap((text) => text.split(";")).map((text) => scopeOf([text], source)),
  }),
};

export function readArguments<Declared extends Flags>(flags: Declared, given: Map<string, string[]>) {
  const values = Object.entries(flags).flatMap(([name, { read }]) => {
    const texts = given.get(name);
    return texts ? [[name, read(texts, `--${spelling(name)}`)]] : [];
  });
  return Object.fromEntries(values) as Values<Declared>;
}

/** An empty variable counts as unset. One whose flag was given is not even read. */
export function readVariables<Declared extends Flags>(flags: Declared, given: Map<string, string[]>, env: Environment) {
  const values = Object.entries(flags).flatMap(([name, flag]) => {
    const variable = variableOf(name, flag);
    const text = env[variable]?.trim();
    return text && !given.has(name) ? [[name, flag.read([text], variable)]] : [];
  });
  return Object.fromEntries(values) as Values<Declared>;
}

export const storeFlags = {
  store: flag.text("path|url", "A SQLite file or a postgres:// URL (default: ./ingat.db)"),
  bank: flag.text("name", "The bank to work in (default: default)"),
  config: flag.text("file", "A JSON file of schemas, models and bank settings"),
  thisProject: flag.toggle("Work on coding agents' memory of the project in this folder: their store, and its scope"),
  thisUser: flag.toggle("Work on coding agents' memory of you, which every project reads"),
  json: flag.toggle("Print JSON"),
  redact: flag.choice("what", ["secrets", "none"], "What to remove from text before it is stored"),
  postgresSchema: flag.text("name", "The PostgreSQL schema that holds the tables (default: ingat)"),
  noMigrate: flag.toggle("Never change the tables, for a role that may not"),
};

export const modelFlags = {
  model: flag.text("local|file", "Learn in this process: local, or a GGUF file"),
  modelUrl: flag.text("url", "Learn with an OpenAI-compatible server, such as http://localhost:11434/v1"),
  modelName: flag.text("name", "The model's name on that server"),
  modelApiKey: flag.text("key", "Its key. Prefer the variable, which other users cannot see"),
  modelContextTokens: flag.count("The model's window, in tokens"),
  noModel: flag.toggle("Learn nothing. Events wait in the queue"),
  embedder: flag.text("local|onnx", "Embed in this process: local (the default), or an ONNX folder or hub name"),
  embedderUrl: flag.text("url", "Embed with an OpenAI-compatible server"),
  embedderName: flag.text("name", "The embedding model's name on that server"),
  embedderApiKey: flag.text("key", "Its key"),
  noEmbedder: flag.toggle("Search by keyword alone"),
  reranker: flag.text("local|onnx", "Reorder the best hits: local, or an ONNX folder or hub name"),
};

export const commonFlags = { ...storeFlags, ...modelFlags };
export type CommonValues = Values<typeof commonFlags>;
