import { readFileSync, readlinkSync } from "node:fs";
import { hostname } from "node:os";
import { asIngatError } from "../../core/errors.ts";
import { digest, newId } from "../../core/ids.ts";
import { passLease } from "../../store/scopes.ts";
import type { ScopeRecord } from "../../store/tables.ts";
import type { Engine } from "../engine.ts";

const leaseMs = 30_000;
/** A lease that ends later than this was taken on a wrong clock. */
const longestLeaseMs = 20 * leaseMs;
const heartbeatMs = leaseMs / 3;
const machine = digest(hostname(), processSpace());

/** Containers can share a host name without seeing each other's processes, and would take each other for dead. */
function processSpace(): string {
  try {
    return readFileSync("/proc/sys/kernel/random/boot_id", "utf8") + readlinkSync("/proc/self/ns/pid");
  } catch {
    return "";
  }
}

export type LeaseState = Pick<ScopeRecord, "pk" | "lease" | "leaseUntil">;

export interface Lease {
  token: string;
  release(): Promise<void>;
}

/**
 * A lease is free when it has run out, or when its process on this machine is gone, so that a restart
 * need not wait. A wrong guess costs only a model call: every commit checks its lease.
 */
export function isFree({ lease, leaseUntil }: LeaseState, now: number): boolean {
  if (lease === null || leaseUntil <= now || leaseUntil > now + longestLeaseMs) return true;
  const [holder, pid] = lease.split(":");
  return holder === machine && !isRunning(Number(pid));
}

function isRunning(pid: number): boolean {
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== "ESRCH";
  }
}

/** Takes a scope's lease and keeps it alive until it is released. Undefined when someone else was quicker. */
export async function takeLease(
  { store, clock, report }: Engine,
  seen: LeaseState,
  onLost: () => void,
): Promise<Lease | undefined> {
  const token = `${machine}:${process.pid}:${newId()}`;
  if (!(await passLease(store.db, seen.pk, seen.lease, token, clock.now() + leaseMs))) return undefined;
  let released = false;
  const beat = async () => {
    cancel = clock.after(heartbeatMs, beat);
    try {
      if (!(await passLease(store.db, seen.pk, token, token, clock.now() + leaseMs)) && !released) onLost();
    } catch (error) {
      if (!released) report(asIngatError(error));
    }
  };
  let cancel = clock.after(heartbeatMs, beat);
  return {
    token,
    async release() {
      released = true;
      cancel();
      // A free lease keeps the time at which it ended, so that scopes can take turns.
      await passLease(store.db, seen.pk, token, null, clock.now());
    },
  };
}
