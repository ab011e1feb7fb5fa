import { setImmediate as nextTurn } from "node:timers/promises";

const sliceMs = 10;

/** When a caller first asked in this turn of the event loop. */
let busySince: number | undefined;

/** Await this in a long loop. It lets timers and other requests run once the event loop has been held for 10 ms. */
export async function pauseIfBusy(): Promise<void> {
  if (busySince !== undefined && performance.now() - busySince > sliceMs) await nextTurn();
  if (busySince !== undefined) return;
  busySince = performance.now();
  setImmediate(() => {
    busySince = undefined;
  });
}
