import type { Generated } from "kysely";

// Both stores hold the same plain values: times are milliseconds, flags are 0 or 1, and JSON is text,
// which keeps key order and escapes that jsonb refuses.
export type Flag = 0 | 1;

interface Codec<Value, Stored> {
  decode(stored: Stored): Value;
  encode(value: Value): Stored;
  /** The value that an export leaves out, and that an import assumes. */
  absent?: null;
  /** An export writes it in ISO 8601. */
  isTime?: true;
}

export interface Column extends Codec<unknown, unknown> {
  /**
   * Whether it holds users' text, and so what redaction and erasure by text do with it.
   * - `content` is redacted, and a row that holds an erased text goes whole.
   * - `details` are redacted, and lose only the members that hold an erased text.
   * - A `name` is matched exactly, so it is never redacted. A row that it names goes whole.
   * - What is `derived` is computed again from other columns.
   */
  userText: false | "content" | "details" | "name" | "derived";
  /** Whether an export holds it, or the name that it has there. */
  exported: boolean | string;
  /** Its name in SQL, when that is not its own in snake case. */
  column?: string;
}

export const plain = <Value>(): Codec<Value, Value> => ({ decode: (value) => value, encode: (value) => value });
export const text = plain<string>();
export const integer = plain<number>();
export const time = { ...integer, isTime: true } as const;
export const flag: Codec<boolean, Flag> = { decode: (stored) => stored === 1, encode: (value) => (value ? 1 : 0) };
export const json = <Value>(): Codec<Value, string> => ({ decode: JSON.parse, encode: JSON.stringify });

export function nullable<Value, Stored>(codec: Codec<Value, Stored>): Codec<Value | null, Stored | null> {
  return {
    ...codec,
    absent: null,
    decode: (stored) => (stored === null ? null : codec.decode(stored)),
    encode: (value) => (value === null ? null : codec.encode(value)),
  };
}

export type Columns = Record<string, Column>;
type Snake<Name> = Name extends `${infer First}${infer Rest}`
  ? `${First extends Lowercase<First> ? First : `_${Lowercase<First>}`}${Snake<Rest>}`
  : "";
type SqlName<C, Name extends keyof C> = C[Name] extends { column: infer Own extends string } ? Own : Snake<Name>;
type Row<C extends Columns, Names extends keyof C = keyof C> = {
  [Name in Names as SqlName<C, Name>]: ReturnType<C[Name]["encode"]>;
};
export type Fields<C extends Columns> = { -readonly [Name in keyof C]: ReturnType<C[Name]["decode"]> };
type Selected<C, Given> = { [Name in keyof C]: SqlName<C, Name> extends keyof Given ? Name : never }[keyof C];

export interface Table<C extends Columns = Columns> {
  columns: C;
  /** Turns a row, or some of its columns, into a record. Columns of other tables pass through. */
  decode<Given extends Partial<Row<C>>>(row: Given): Pick<Fields<C>, Selected<C, Given>> & Omit<Given, keyof Row<C>>;
  /** The reverse. A field that is undefined is left out, so an update keeps what is stored. */
  encode<Given extends Partial<Fields<C>>>(fields: Given): Row<C, keyof Given & keyof C>;
}

/** A table's typed record, and its row as the query builder sees it. */
export type RecordOf<T extends { columns: Columns }> = Fields<T["columns"]>;
export type RowOf<T extends { columns: Columns }> = {
  [Name in keyof Row<T["columns"]>]: Name extends "pk" ? Generated<number> : Row<T["columns"]>[Name];
};

export function defineTable<const C extends Columns>(columns: C): Table<C> {
  const named = Object.entries(columns).map(([name, { column, decode, encode }]) => {
    return { name, decode, encode, column: column ?? name.replace(/[A-Z]/g, (first) => `_${first.toLowerCase()}`) };
  });
  const bySqlName = new Map(named.map((each) => [each.column, each]));
  return {
    columns,
    decode(row) {
      const record: Record<string, unknown> = {};
      for (const key in row) {
        const known = bySqlName.get(key);
        record[known?.name ?? key] = known ? known.decode(row[key]) : row[key];
      }
      return record as never;
    },
    encode(fields: Record<string, unknown>) {
      const row: Record<string, unknown> = {};
      for (const { name, column, encode } of named) if (fields[name] !== undefined) row[column] = encode(fields[name]);
      return row as never;
    },
  };
}
