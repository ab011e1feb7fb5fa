import type { Clock } from "../core/contracts.ts";
import { parse } from "../core/shapes.ts";
import { type Duration, durationMs, durationShape, timeShape } from "../core/time.ts";

export interface ManualClock extends Clock {
  /** Moves time on by a duration such as `"90s"` or by milliseconds, and fires each timer that is then due, once. */
  advance(by: Duration | number): void;
}

/** A clock that moves only when told to. Pass it as `clock`. */
export function manualClock(start: string | Date = "2026-01-01T00:00:00Z"): ManualClock {
  let now = parse(timeShape, start, "manualClock").ms;
  const timers = new Set<{ at: number; callback(): void }>();
  function fireDue(): void {
    for (const timer of [...timers].filter(({ at }) => at <= now).sort((a, b) => a.at - b.at)) {
      if (timers.delete(timer)) timer.callback();
    }
  }
  return {
    now: () => now,
    after(ms, callback) {
      const timer = { at: now + ms, callback };
      timers.add(timer);
      if (ms <= 0) setImmediate(fireDue);
      return () => void timers.delete(timer);
    },
    advance(by) {
      now += typeof by === "number" ? by : durationMs(parse(durationShape, by, "advance"));
      fireDue();
    },
  };
}
