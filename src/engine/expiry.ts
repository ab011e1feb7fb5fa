import { z } from "zod";
import { IngatError } from "../core/errors.ts";
import { type Duration, durationMs, durationShape, timeShape, type ZonedTime } from "../core/time.ts";

export const expiryFields = {
  /** Expire this long from now. Null never expires. */
  ttl: z.nullable(durationShape).optional(),
  expiresAt: z.nullable(timeShape).optional(),
};

export interface ExpiryOptions {
  ttl?: Duration | null;
  expiresAt?: ZonedTime | null;
}

/** When something written now expires: a time, null for never, or undefined when nobody said. */
export function expiryOf(
  { ttl, expiresAt }: ExpiryOptions,
  now: number,
  bankTtl?: Duration,
): number | null | undefined {
  if (ttl !== undefined && expiresAt !== undefined)
    throw new IngatError("invalid_input", "Give `ttl` or `expiresAt`, not both.");
  if (expiresAt !== undefined) return expiresAt?.ms ?? null;
  const duration = ttl === undefined ? bankTtl : ttl;
  return typeof duration === "string" ? now + durationMs(duration) : duration;
}
