import { type ErrorCode, IngatError } from "./errors.ts";
import { type Scope, scopeContains, scopeKey } from "./scope.ts";

/** `read` changes nothing, `write` changes one scope's or one bank's data, `admin` changes how a bank or store works. */
export type Access = "read" | "write" | "admin";

/** What a request's key may do. A limit that is absent does not apply. */
export interface Grant {
  bank?: string;
  /** Admits every scope that has these keys and values. */
  scope?: Scope;
  readOnly: boolean;
}

/** What a request touches. What it leaves out is the widest reading, so a forgotten field refuses. */
export interface Reach {
  access: Access;
  /** Left out: the whole store. */
  bank?: string;
  /** One scope, or the pairs that all the scopes touched have. Left out: the whole bank. */
  scope?: Scope;
}

export const fullGrant: Grant = Object.freeze({ readOnly: false });

function refusal(grant: Grant, { access, bank, scope }: Reach): string | undefined {
  if (grant.bank !== undefined && grant.bank !== bank) return `This key is limited to the bank "${grant.bank}".`;
  if (grant.scope && (access === "admin" || !scope || !scopeContains(scope, grant.scope))) {
    return `This key is limited to the data of scopes that contain ${scopeKey(grant.scope)}.`;
  }
  return grant.readOnly && access !== "read" ? "This key may only read." : undefined;
}

export function permits(grant: Grant, reach: Reach): boolean {
  return refusal(grant, reach) === undefined;
}

/** The refusal describes the key, never the thing that was asked for. */
export function authorize(grant: Grant, reach: Reach): void {
  const reason = refusal(grant, reach);
  if (reason) throw new IngatError("forbidden", reason);
}

/** What a key's holder is told instead of the real messages, which can hold SQL, addresses, paths or someone else's data. */
export const concealedMessages: Partial<Record<ErrorCode, string>> = {
  internal: "The server failed. Its log says where.",
  store_unavailable: "The server cannot use its store.",
  download_failed: "The server could not download its model.",
};
