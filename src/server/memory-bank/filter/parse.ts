import { IngatError } from "../../../core/errors.ts";
import { invalid } from "../../../memory-bank/errors.ts";
import { requestLimits } from "../../body.ts";

const filterLimits = { length: requestLimits.filterLength, nesting: 32 } as const;

export type Operator = "=" | "!=" | "<" | "<=" | ">" | ">=" | ":" | "=~";

export interface Term {
  /** `scope.user_id` is the field `scope` and the key `user_id`. */
  field: string;
  key: string | undefined;
  operator: Operator;
  value: string;
  quoted: boolean;
}

export type Expression = Term | { not: Expression } | { all: Expression[] } | { any: Expression[] };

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
export function parseFilter(text: string): Expression {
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
