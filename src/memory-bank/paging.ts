import { setImmediate as yieldToEvents } from "node:timers/promises";
import { z } from "zod";
import { readCursor, toPage } from "../core/cursor.ts";
import { own } from "../core/json.ts";
import { limits } from "../core/limits.ts";
import type { Position, Stretch } from "../store/memory-bank/listing.ts";
import { invalid } from "./format/errors.ts";
import { camelCase, countShape, message } from "./format/shapes.ts";

export const pageFields = { pageSize: countShape.optional(), pageToken: z.string().max(1000).optional() };
export const listShape = message({ ...pageFields, filter: z.string().optional(), orderBy: z.string().optional() });

type PageRequest = z.output<z.ZodObject<typeof pageFields>>;

interface Order<Column extends string> {
  column: Column;
  descending: boolean;
}

export const timeColumns = { createTime: "createdAt", updateTime: "updatedAt" } as const;
export const newestFirst = { column: "createdAt", descending: true } as const;

export function readOrder<Column extends string>(
  orderBy: string | undefined,
  columns: Record<string, Column>,
  fallback: Order<Column>,
): Order<Column> {
  if (!orderBy?.trim()) return fallback;
  const [field = "", direction = "asc", ...rest] = orderBy.trim().split(/\s+/);
  const column = own(columns, camelCase(field));
  if (!column || rest.length > 0 || !/^(asc|desc)$/i.test(direction))
    throw invalid(`orderBy takes ${Object.keys(columns).join(" or ")}, and then optionally "desc".`);
  return { column, descending: direction.toLowerCase() === "desc" };
}

/** Rows in an order, of which those that match are wanted. */
export interface Listing<Row, Column extends string> extends Order<Column> {
  fetch(stretch: Stretch<Column>): Promise<Row[]>;
  matches(row: Row): boolean;
}

const batch = { first: 200, largest: 3200 };

type Placed<Column extends string> = { pk: number } & Record<Column, number>;

/** The first `count` rows that match. */
export async function scan<Column extends string, Row extends Placed<Column>>(
  { column, descending, fetch, matches }: Listing<Row, Column>,
  count = Number.POSITIVE_INFINITY,
  from?: Position,
): Promise<Row[]> {
  const rows: Row[] = [];
  for (let after = from, limit = Math.min(count, batch.first); ; limit = Math.min(limit * 4, batch.largest)) {
    const found = await fetch({ column, descending, after, limit });
    rows.push(...found.filter(matches));
    const last = found[limit - 1];
    if (!last || rows.length >= count) return rows.slice(0, count);
    after = [last[column], last.pk];
    // SQLite answers without leaving the microtask queue, so a long scan would hold up every other request.
    await yieldToEvents();
  }
}

/** A size past the largest is cut down to it, as Google does. */
export function sizeOf({ pageSize }: PageRequest, fallback = 100): number {
  return pageSize ? Math.min(pageSize, limits.pageSize) : fallback;
}

export function positionIn<Shape extends z.ZodType>({ pageToken }: PageRequest, shape: Shape) {
  try {
    return readCursor(pageToken || undefined, shape);
  } catch {
    throw invalid("The pageToken is not one that this list returned.");
  }
}

/** One page. Its token holds only a position, so it widens nothing. */
export async function pageOf<Column extends string, Row extends Placed<Column>>(
  listing: Listing<Row, Column>,
  request: PageRequest,
  fallbackSize?: number,
): Promise<{ rows: Row[]; nextPageToken: string | undefined }> {
  const size = sizeOf(request, fallbackSize);
  const rows = await scan(listing, size + 1, positionIn(request, z.tuple([z.int(), z.int()])));
  const { items, next } = toPage(
    rows,
    size,
    (row) => row,
    (row) => [row[listing.column], row.pk],
  );
  return { rows: items, nextPageToken: next };
}
