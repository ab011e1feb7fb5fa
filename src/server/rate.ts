import type { Clock } from "../core/contracts.ts";
import { IngatError } from "../core/errors.ts";

const minuteMs = 60_000;

/** Counts one request against its caller's minute, and refuses those past the limit. Zero sets none. */
export function rateLimiter(perMinute: number, clock: Clock): (caller: string) => void {
  const minutes = new Map<string, { endsAt: number; requests: number }>();
  return (caller) => {
    if (perMinute === 0) return;
    const now = clock.now();
    let minute = minutes.get(caller);
    if (!minute || minute.endsAt <= now) {
      minute = { endsAt: now + minuteMs, requests: 0 };
      minutes.set(caller, minute);
    }
    if (++minute.requests <= perMinute) return;
    throw new IngatError("rate_limited", `A key may make ${perMinute} requests a minute.`, {
      retryAfterMs: minute.endsAt - now,
    });
  };
}
