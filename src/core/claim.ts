import { z } from "zod";
import { canonicalJson, isJsonObject, type Json, own } from "./json.ts";
import { comparable } from "./text.ts";

export const claimOpShape = z.enum(["set", "add", "remove", "clear"]);
export type ClaimOp = z.infer<typeof claimOpShape>;

/** The part of a revision that the fold reads. */
export interface Claim {
  op: ClaimOp;
  /** Absent for `clear`. */
  fragment?: Json;
  /** A `set` that says the standing value in other words, so its date and sources carry over. */
  restates?: boolean;
  /** The day it happened, `YYYY-MM-DD`, or only the month or year. */
  happenedOn?: string;
  saidAt: number;
  /** Settles equal times: the order of arrival of the event or call that made the claim. */
  sequence: number;
}

export interface Folded<C extends Claim> {
  /** Undefined when nothing is known, or it was cleared. */
  value: Json | undefined;
  happenedOn: string | undefined;
  /** The claims that the value rests on. The others are history. */
  standing: C[];
  /** Each claim in the order said, with the value that resulted. */
  steps: { claim: C; value: Json | undefined }[];
}

/** A memory's value: its claims applied in the order they were said. Claims of one event keep their given order. */
export function fold<C extends Claim>(claims: readonly C[]): Folded<C> {
  const folded: Folded<C> = { value: undefined, happenedOn: undefined, standing: [], steps: [] };
  for (const claim of claims.toSorted((a, b) => a.saidAt - b.saidAt || a.sequence - b.sequence)) {
    const value = applyClaim(folded.value, claim);
    const replaces = claim.op === "set" && !claim.restates && !sameValue(value, folded.value);
    if (replaces || value === undefined) folded.happenedOn = undefined;
    if (value === undefined) folded.standing = [];
    else if (replaces || claim.op === "remove" || (claim.op === "add" && isJsonObject(value))) {
      folded.standing = folded.standing.filter((earlier) => stillHolds(value, earlier, replaces));
    }
    if (value !== undefined) folded.standing.push(claim);
    folded.happenedOn = claim.happenedOn ?? folded.happenedOn;
    folded.value = value;
    folded.steps.push({ claim, value });
  }
  return folded;
}

function stillHolds(value: Json, claim: Claim, replaced: boolean): boolean {
  if (claim.op === "remove") return !replaced;
  return claim.fragment !== undefined && (!replaced || claim.op === "add") && contains(value, claim.fragment);
}

export function applyClaim(value: Json | undefined, claim: Pick<Claim, "op" | "fragment">): Json | undefined {
  const { op, fragment } = claim;
  if (op === "clear") return undefined;
  if (fragment === undefined || fragment === null) return value;
  if (op === "set") return fragment;
  if (op === "add") return added(value, fragment);
  return value === undefined ? undefined : removed(value, fragment);
}

export function sameValue(a: Json | undefined, b: Json | undefined): boolean {
  return a === undefined || b === undefined ? a === b : identity(a) === identity(b);
}

function identity(value: Json): string {
  return typeof value === "string" ? comparable(value) : canonicalJson(value);
}

/** The members of a list. A string is a comma-separated list; "1,000" has no space and stays whole. */
function members(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  return typeof value === "string"
    ? value
        .split(/, |,(?!\d)/)
        .map((item) => item.trim())
        .filter(Boolean)
    : [value];
}

function without(items: Json[], unwanted: Json[]): Json[] {
  const gone = new Set(unwanted.map(identity));
  return items.filter((item) => !gone.has(identity(item)));
}

function added(value: Json | undefined, fragment: Json): Json {
  if (Array.isArray(value)) return [...value, ...without(Array.isArray(fragment) ? fragment : [fragment], value)];
  if (typeof value === "string" && typeof fragment === "string") {
    return [value, ...without(members(fragment), members(value))].join(", ");
  }
  if (!isJsonObject(value) || !isJsonObject(fragment)) return fragment;
  // In an object the newest value of each key wins, and lists and objects below it grow.
  const merged = Object.entries(fragment)
    .filter(([, item]) => item !== null)
    .map(([key, item]) => [key, typeof item === "object" ? added(own(value, key), item) : item]);
  return { ...value, ...Object.fromEntries(merged) };
}

function removed(value: Json, fragment: Json): Json | undefined {
  if (isJsonObject(value) && isJsonObject(fragment)) {
    const left = Object.entries(value).flatMap(([key, item]) => {
      const unwanted = own(fragment, key);
      const rest = unwanted === undefined ? item : removed(item, unwanted);
      return rest === undefined ? [] : [[key, rest]];
    });
    return left.length ? Object.fromEntries(left) : undefined;
  }
  const all = members(value);
  const left = without(all, [fragment, ...members(fragment)]);
  if (left.length === all.length) return value;
  if (left.length === 0) return undefined;
  return Array.isArray(value) ? left : left.join(", ");
}

function contains(value: Json, fragment: Json): boolean {
  if (!isJsonObject(value) || !isJsonObject(fragment)) return without(members(fragment), members(value)).length === 0;
  return Object.entries(fragment).every(([key, item]) => {
    const held = own(value, key);
    return held !== undefined && contains(held, item);
  });
}
