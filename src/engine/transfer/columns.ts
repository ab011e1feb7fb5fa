import type { z } from "zod";
import { formatTime } from "../../core/time.ts";
import type { Columns, Fields, Table } from "../../store/columns.ts";

// A record's columns say what an export holds of it. These turn it into a line and back.

type NameInExport<C extends Columns, Name extends keyof C> = C[Name]["exported"] extends string
  ? C[Name]["exported"]
  : C[Name]["exported"] extends true
    ? Name
    : never;

type Exported<C extends Columns> = {
  [Name in keyof C as NameInExport<C, Name>]: C[Name] extends { isTime: true } ? string : NonNullable<Fields<C>[Name]>;
};

type Imported<C extends Columns> = {
  [Name in keyof C as C[Name]["exported"] extends false ? never : Name]: Fields<C>[Name];
};

/** A line's shape must check each exported column, so a new column does not compile until it has a place there. */
export type ShapesOf<T extends { columns: Columns }> = Record<keyof Exported<T["columns"]>, z.ZodType> & z.ZodRawShape;

function exportedColumns(columns: Columns) {
  return Object.entries(columns).flatMap(([name, column]) =>
    column.exported ? { ...column, name, inExport: column.exported === true ? name : column.exported } : [],
  );
}

/** Keys come in the order of the columns, so that equal data gives equal lines. */
export function toExport<C extends Columns>({ columns }: Table<C>, record: Fields<C>): Exported<C> {
  const fields = exportedColumns(columns).filter(({ name, absent }) => record[name] !== absent);
  return Object.fromEntries(
    fields.map(({ name, inExport, isTime }) => [inExport, isTime ? formatTime(Number(record[name])) : record[name]]),
  ) as Exported<C>;
}

/** For a line that its shape has checked, and whose times are milliseconds again. */
export function fromExport<C extends Columns>({ columns }: Table<C>, line: Record<string, unknown>): Imported<C> {
  return Object.fromEntries(
    exportedColumns(columns).map(({ name, inExport, absent }) => [
      name,
      line[inExport] === undefined ? absent : line[inExport],
    ]),
  ) as Imported<C>;
}
