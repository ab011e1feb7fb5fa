import type { z } from "zod";
import { IngatError } from "./errors.ts";
import type { Page } from "./shapes.ts";

/** Makes a page from up to `limit + 1` rows. The extra one only shows that more exist. */
export function toPage<Row, Item>(
  rows: Row[],
  limit: number,
  toItem: (row: Row) => Item,
  positionOf: (row: Row) => unknown,
): Page<Item> {
  const items = rows.slice(0, limit).map(toItem);
  if (rows.length <= limit) return { items };
  return { items, next: Buffer.from(JSON.stringify(positionOf(rows[limit - 1] as Row))).toString("base64url") };
}

/** A cursor holds only a position, so it cannot widen the query that it is passed to. */
export function readCursor<Shape extends z.ZodType>(
  cursor: string | undefined,
  shape: Shape,
): z.output<Shape> | undefined {
  if (cursor === undefined) return undefined;
  try {
    return shape.parse(JSON.parse(Buffer.from(cursor, "base64url").toString()));
  } catch (error) {
    throw new IngatError("invalid_input", "The cursor is not one that this list returned.", { cause: error });
  }
}
