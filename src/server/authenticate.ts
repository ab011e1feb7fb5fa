import { setImmediate as nextTurn } from "node:timers/promises";
import type { HonoRequest } from "hono";
import { IngatError } from "../core/errors.ts";
import { fullGrant, type Grant } from "../core/grant.ts";
import { keyReads } from "../store/keys/keys.ts";
import type { Store } from "../store/store.ts";
import { grantOf, hashKey } from "./keys.ts";
import { isForwardedFromOutside } from "./origins.ts";

export interface Caller {
  /** Absent on a server that needs no key. */
  keyId?: string;
  grant: Grant;
}

/** Finds who sent a request: undefined when a key is needed and it has no valid one. */
export function authenticator(store: Store, alwaysNeedsKey: boolean) {
  let needsKey = alwaysNeedsKey;
  const { hasHadKeys, findActive } = keyReads(store);
  const anyKeys = shared(hasHadKeys);
  const keyByHash = shared(findActive);
  return async (request: HonoRequest): Promise<Caller | undefined> => {
    if (!needsKey && !(await anyKeys(""))) {
      if (!isForwardedFromOutside(request)) return { grant: fullGrant };
      throw new IngatError(
        "unauthenticated",
        "A proxy passed this request on from another machine, and the store has no key. Run `ingat keys create` first.",
      );
    }
    needsKey = true;
    const key = presentedKey(request);
    const row = key === undefined ? undefined : await keyByHash(hashKey(key));
    return row && { keyId: row.id, grant: grantOf(row) };
  };
}

/** Google's clients can send their own token beside the key, so their header comes first. */
function presentedKey(request: HonoRequest): string | undefined {
  return request.header("x-goog-api-key") || /^bearer +(\S+)$/i.exec(request.header("authorization") ?? "")?.[1];
}

/**
 * Lets callers share a read that starts after they asked. Unlike a cache it is never stale, and under
 * load it still makes one query for many requests.
 */
function shared<T>(read: (subject: string) => Promise<T>): (subject: string) => Promise<T> {
  const waiting = new Map<string, Promise<T>>();
  return (subject) => {
    let result = waiting.get(subject);
    if (!result) {
      result = nextTurn().then(() => {
        waiting.delete(subject);
        return read(subject);
      });
      waiting.set(subject, result);
    }
    return result;
  };
}
