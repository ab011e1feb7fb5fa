import type { Db, Store } from "./store.ts";

/** For each store, the end of the last write that asked for each scope. */
const queues = new WeakMap<Store, Map<string, Promise<unknown>>>();

/**
 * A transaction that will lock one scope. It starts when this process's earlier ones on that scope have ended, so
 * that writes waiting for a lock hold one of PostgreSQL's connections between them, and not the whole pool.
 */
export function scopeTransaction<T>(
  store: Store,
  scope: { bank: string; key: string },
  work: (tx: Db) => Promise<T>,
): Promise<T> {
  const queue = queues.get(store) ?? new Map<string, Promise<unknown>>();
  queues.set(store, queue);
  const name = `${scope.bank} ${scope.key}`;
  const result = (queue.get(name) ?? Promise.resolve()).then(() => store.transaction(work));
  const leave = () => queue.get(name) === ended && queue.delete(name);
  const ended: Promise<unknown> = result.then(leave, leave);
  queue.set(name, ended);
  return result;
}
