import { z } from "zod";
import { canonicalJson, isJsonObject, type Json, own } from "./json.ts";
import { comparable } from "./text.ts";

export const claimOpShape = z.enum(["set", "add", "remove", "clear"]);
export type ClaimOp = z.infer<typeof claimOpShape>;

/** Where a claim stands among its memory's claims. */
export interface Place {
  saidAt: number;
  /** Settles equal times: the order of arrival of the event or call that made the claim. */
  sequence: number;
  /** Orders the claims that one event makes about one memory. */
  ordinal: number;
}

/** The part of a revision that the fold reads. */
export interface Claim extends Place {
  op: ClaimOp;
  /** Absent for `clear`. */
  fragment?: Json | null;
  /** A `set` that says the holding value in other words, so its date and sources carry over. */
  restates?: boolean;
  /** The day it happened, `YYYY-MM-DD`, or only the month or year. */
  happenedOn?: string | null;
  /** A rollback. It holds no value of its own, so erasing what it restored needs no special case. */
  restores?: Place | null;
}

interface State<C> {
  /** Undefined when nothing is known, or it was cleared. */
  value: Json | undefined;
  happenedOn: string | undefined;
  /** The claims that agree with the value. The others are history. */
  holding: C[];
}

export interface Folded<C extends Claim> extends State<C> {
  /** Each claim in the order said, with what resulted. */
  steps: (State<C> & { claim: C })[];
}

const nothing = { value: undefined, happenedOn: undefined, holding: [] };

export function comparePlaces(a: Place, b: Place): number {
  return a.saidAt - b.saidAt || a.sequence - b.sequence || a.ordinal - b.ordinal;
}

/** A memory's value: its claims applied in the order they were said. */
export function fold<C extends Claim>(claims: readonly C[]): Folded<C> {
  const steps: Folded<C>["steps"] = [];
  let state: State<C> = nothing;
  for (const claim of claims.toSorted(comparePlaces)) {
    const { restores } = claim;
    if (restores) {
      const past = steps.findLast((step) => comparePlaces(step.claim, restores) <= 0) ?? nothing;
      state =
        past.value === undefined
          ? nothing
          : { value: past.value, happenedOn: claim.happenedOn ?? past.happenedOn, holding: [...past.holding, claim] };
    } else state = advance(state, claim);
    steps.push({ ...state, claim });
  }
  // A value that was replaced and has come back makes its first statement true again.
  const trueAgain = claims.filter(
    (claim) => claim.op === "set" && !claim.restores && sameValue(claim.fragment, state.value),
  );
  return {
    value: state.value,
    happenedOn: state.happenedOn,
    holding: [...new Set([...state.holding, ...trueAgain])],
    steps,
  };
}

function advance<C extends Claim>(before: State<C>, claim: C): State<C> {
  const value = applyClaim(before.value, claim);
  if (value === undefined) return nothing;
  const replaces = claim.op === "set" && !claim.restates && !sameValue(value, before.value);
  const canDrop =
    replaces || claim.op === "remove" || (claim.op === "add" && typeof value !== "string" && !Array.isArray(value));
  const kept = canDrop ? before.holding.filter((earlier) => stillHolds(value, earlier, replaces)) : before.holding;
  return {
    value,
    happenedOn: claim.happenedOn ?? (replaces ? undefined : before.happenedOn),
    holding: [...kept, claim],
  };
}

function stillHolds(value: Json, claim: Claim, replaced: boolean): boolean {
  if (claim.op === "remove") return !replaced;
  return (
    claim.fragment !== undefined &&
    claim.fragment !== null &&
    (!replaced || claim.op === "add") &&
    contains(value, claim.fragment)
  );
}

export function applyClaim(value: Json | undefined, claim: Pick<Claim, "op" | "fragment">): Json | undefined {
  const { op, fragment } = claim;
  if (op === "clear") return undefined;
  if (fragment === undefined || fragment === null) return value;
  if (op === "set") return fragment;
  if (op === "add") return added(value, fragment);
  return value === undefined ? undefined : removed(value, fragment);
}

export function sameValue(a: Json = null, b: Json = null): boolean {
  return a === null || b === null ? a === b : identity(a) === identity(b);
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
