import { RE2JS } from "re2js";
import { IngatError, messageOf } from "../../core/errors.ts";
import { isJsonObject, own } from "../../core/json.ts";
import { expandedSize } from "../../core/regex.ts";
import { checkScope, type Scope, scopeKey } from "../../core/scope.ts";
import { parseTime } from "../../core/time.ts";
import { invalid } from "./errors.ts";
import { camelCase } from "./shapes.ts";

const filterLimits = { length: 8192, nesting: 32 } as const;

type Operator = "=" | "!=" | "<" | "<=" | ">" | ">=" | ":" | "=~";

interface Term {
  /** `scope.user_id` is the field `scope` and the key `user_id`. */
  field: string;
  key: string | undefined;
  operator: Operator;
  value: string;
  quoted: boolean;
}

type Expression = Term | { not: Expression } | { all: Expression[] } | { any: Expression[] };

const tokens = {
  and: /AND(?![\w.])/y,
  or: /OR(?![\w.])/y,
  not: /NOT(?![\w.])|-/y,
  open: /\(/y,
  close: /\)/y,
  field: /\w+/y,
  dot: /\./y,
  key: /[^\s()"'=!<>:]+/y,
  operator: /=~|!=|<=|>=|[=<>:]/y,
  quoted: /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'/sy,
  bare: /[^\s()"'=!<>~][^\s()"]*/y,
  space: /\s*/y,
};

/** Reads an AIP-160 filter, in which `OR` binds tighter than `AND`. An empty one matches everything. */
function parseFilter(text: string): Expression {
  if (text.length > filterLimits.length)
    throw new IngatError("too_large", `A filter holds at most ${filterLimits.length} characters.`);
  return text.trim() === "" ? { all: [] } : new Parser(text).whole();
}

class Parser {
  readonly #text: string;
  #at = 0;

  constructor(text: string) {
    this.#text = text.trimEnd();
  }

  whole(): Expression {
    const expression = this.#all(0);
    return this.#at === this.#text.length ? expression : this.#fail("the end");
  }

  #all(depth: number): Expression {
    const all = [this.#any(depth)];
    while (this.#take("and") || (this.#at < this.#text.length && this.#text[this.#at] !== ")")) {
      all.push(this.#any(depth));
    }
    return { all };
  }

  #any(depth: number): Expression {
    const first = this.#factor(depth);
    const any = [first];
    while (this.#take("or")) any.push(this.#factor(depth));
    return any.length > 1 ? { any } : first;
  }

  #factor(depth: number): Expression {
    if (depth > filterLimits.nesting)
      throw new IngatError("too_large", `A filter nests at most ${filterLimits.nesting} levels deep.`);
    if (this.#take("not")) return { not: this.#factor(depth + 1) };
    if (!this.#take("open")) return this.#term();
    const inner = this.#all(depth + 1);
    return this.#take("close") ? inner : this.#fail('")"');
  }

  #term(): Term {
    const field = this.#take("field") ?? this.#fail("a field");
    const key = this.#take("dot") && (this.#string() ?? this.#take("key") ?? this.#fail("a key"));
    const operator = (this.#take("operator") ?? this.#fail("an operator")) as Operator;
    const string = this.#string();
    const value = string ?? this.#take("bare") ?? this.#fail("a value, with its quotes closed,");
    return { field, key, operator, value, quoted: string !== undefined };
  }

  /** Any other backslash stays, for a regular expression to read. */
  #string(): string | undefined {
    return this.#take("quoted")
      ?.slice(1, -1)
      .replace(/\\(["'\\])/g, "$1");
  }

  #take(token: keyof typeof tokens): string | undefined {
    if (token !== "space") this.#take("space");
    const pattern = tokens[token];
    pattern.lastIndex = this.#at;
    const found = pattern.exec(this.#text)?.[0];
    this.#at += found?.length ?? 0;
    return found;
  }

  #fail(expected: string): never {
    throw invalid(`The filter cannot be read: expected ${expected} at character ${this.#at + 1}.`);
  }
}

/** What a filter can test of a row. A name with a dot, such as `topics.managedMemoryTopic`, is one field. */
type Field<Row> =
  | { text(row: Row): string | undefined }
  | { time(row: Row): number }
  | { list(row: Row): string[] }
  | { map(row: Row): Record<string, string> }
  | { scope(row: Row): Scope };

export interface Filter<Row> {
  matches(row: Row): boolean;
  /** The equalities that every match must meet, for the store to narrow by. */
  required: Term[];
}

type Test<Value> = (value: Value) => boolean;

/** Matching is linear in the text and in this, which all of a filter's regular expressions share. */
const regexInstructions = 2000;

export function compileFilter<Row>(text: string | undefined, fields: Record<string, Field<Row>>): Filter<Row> {
  const expression = parseFilter(text ?? "");
  const budget = { instructions: regexInstructions };
  function compile(node: Expression): Test<Row> {
    if ("field" in node) return compileTerm(node, fields, budget);
    if ("not" in node) {
      const test = compile(node.not);
      return (row) => !test(row);
    }
    const tests = ("all" in node ? node.all : node.any).map(compile);
    return "all" in node ? (row) => tests.every((test) => test(row)) : (row) => tests.some((test) => test(row));
  }
  return { matches: compile(expression), required: equalities(expression) };
}

function equalities(node: Expression): Term[] {
  if ("all" in node) return node.all.flatMap(equalities);
  return "field" in node && node.operator === "=" ? [node] : [];
}

function compileTerm<Row>(term: Term, fields: Record<string, Field<Row>>, budget: { instructions: number }): Test<Row> {
  const { key, operator, value } = term;
  const name = camelCase(term.field);
  const dotted = key === undefined ? undefined : own(fields, `${name}.${camelCase(key)}`);
  const field = dotted ?? own(fields, name);
  const refuse = (reason: string) => invalid(`The filter cannot test "${term.field}": ${reason}.`);
  if (!field) throw refuse(`the fields here are ${Object.keys(fields).join(", ")}`);

  if ("map" in field || "scope" in field) {
    const mapOf = "map" in field ? field.map : field.scope;
    if (key !== undefined) {
      const test = textTest(operator === ":" && !isPresence(term) ? { ...term, operator: "=" } : term, budget);
      return (row) => test(own(mapOf(row), key));
    }
    if (operator === ":") return (row) => Object.hasOwn(mapOf(row), value);
    if ("map" in field || (operator !== "=" && operator !== "!="))
      throw refuse(`name a key, as in ${name}.key="value"`);
    const wanted = scopeKey(scopeIn(value));
    return (row) => (scopeKey(mapOf(row)) === wanted) === (operator === "=");
  }
  if (key !== undefined && !dotted) throw refuse("it has no keys");
  if ("text" in field) {
    const test = textTest(term, budget);
    return (row) => test(field.text(row));
  }
  if ("list" in field) {
    if (operator !== ":" && operator !== "=") throw refuse('a list takes the operator ":"');
    return (row) => (isPresence(term) ? field.list(row).length > 0 : field.list(row).includes(value));
  }
  // Bare digits count microseconds.
  const time = /^\d+$/.test(value) ? Math.floor(Number(value) / 1000) : parseTime(value)?.ms;
  if (time === undefined || operator === ":" || operator === "=~")
    throw refuse('compare it with a time, as in >= "2026-05-04T09:30:00Z"');
  return (row) => compare(field.time(row), operator, time);
}

const isPresence = ({ operator, value, quoted }: Term) => operator === ":" && value === "*" && !quoted;

export function scopeIn(json: string): Scope {
  let scope: unknown;
  try {
    scope = JSON.parse(json);
  } catch {
    // Refused below.
  }
  if (!isJsonObject(scope))
    throw invalid(String.raw`The filter's scope must be JSON, as in scope="{\"user_id\":\"1\"}".`);
  return checkScope(scope);
}

function textTest(term: Term, budget: { instructions: number }): Test<string | undefined> {
  const { operator, value } = term;
  if (isPresence(term)) return (text) => Boolean(text);
  if (operator === ":") return (text) => text?.includes(value) ?? false;
  if (operator !== "=~") return (text) => (text === undefined ? operator === "!=" : compare(text, operator, value));
  const tooLarge = () => new IngatError("too_large", "The filter's regular expressions are too large.");
  if (value.length > budget.instructions || expandedSize(value) > 25 * regexInstructions) throw tooLarge();
  const pattern = compilePattern(value);
  budget.instructions -= Math.max(pattern.programSize(), value.length);
  if (budget.instructions < 0) throw tooLarge();
  return (text) => text !== undefined && pattern.matches(text);
}

function compilePattern(source: string): RE2JS {
  try {
    return RE2JS.compile(source, RE2JS.DOTALL);
  } catch (error) {
    throw invalid(`The filter's regular expression cannot be used: ${messageOf(error).slice(0, 200)}.`);
  }
}

function compare<Value>(left: Value, operator: Exclude<Operator, ":" | "=~">, right: Value): boolean {
  if (left === right) return operator === "=" || operator === "<=" || operator === ">=";
  return operator === "!=" || operator.startsWith(left < right ? "<" : ">");
}
