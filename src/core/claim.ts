import { z } from "zod";
import { canonicalJson, isJsonObject, type Json, own, present } from "./json.ts";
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

/** What a value has beside its words. An empty date removes the one before. */
export interface Parts {
  /** The day it happened or will, `YYYY-MM-DD`, or only the month or year. */
  happenedOn?: string;
  /** The last day, month or year in which it holds. */
  endsOn?: string;
  /** A rule for the assistant, or something that it would do harm to miss. */
  standing?: boolean;
  /** A few words on when it matters. */
  cues?: string[];
}

export type ClaimedParts = { [Name in keyof Parts]?: Parts[Name] | null };

/** The part of a revision that the fold reads. */
export interface Claim extends Place, ClaimedParts {
  op: ClaimOp;
  /** Absent for `clear`. */
  fragment?: Json | null;
  /** A `set` that says the present value in other words, so its parts and sources carry over. */
  restates?: boolean;
  /** A `set` that corrects the present value: its parts carry over, but the earlier words are history. */
  amends?: boolean;
  /** A `clear` of something that the user asked to have forgotten. */
  forgets?: boolean;
  /** A rollback. It holds no value of its own, so erasing what it restored needs no special case. */
  restores?: Place | null;
}

export interface FoldState<C> extends Parts {
  /** Undefined when nothing is known, or it was cleared. */
  value: Json | undefined;
  forgotten?: boolean;
  /** The claims that agree with the value. The others are history. */
  holding: C[];
}

export interface Folded<C extends Claim> extends FoldState<C> {
  /** Each claim in the order said, with what resulted. */
  steps: (FoldState<C> & { claim: C })[];
}

const nothing = { value: undefined, holding: [] };

export function comparePlaces(a: Place, b: Place): number {
  return a.saidAt - b.saidAt || a.sequence - b.sequence || a.ordinal - b.ordinal;
}

export function partsOf({ happenedOn, endsOn, standing, cues }: ClaimedParts): Parts {
  return present({ happenedOn, endsOn, standing, cues });
}

/** A memory's value: its claims applied in the order they were said. */
export function fold<C extends Claim>(claims: readonly C[]): Folded<C> {
  const steps: Folded<C>["steps"] = [];
  const setsByValue = new Map<string, C[]>();
  let state: FoldState<C> = nothing;
  for (const claim of claims.toSorted(comparePlaces)) {
    const { restores } = claim;
    const revives = mayRevive(state, claim);
    if (restores) {
      const past: FoldState<C> = steps.findLast((step) => comparePlaces(step.claim, restores) <= 0) ?? nothing;
      const { value, forgotten, holding } = past;
      state =
        value === undefined
          ? { ...nothing, forgotten }
          : { value, ...partsOf(past), ...partsOf(claim), holding: [...holding, claim] };
    } else state = advance(state, claim);
    if (revives && state.value !== undefined) {
      const key = valueIdentity(state.value);
      const earlier = setsByValue.get(key) ?? [];
      state = { ...state, holding: [...new Set([...earlier, ...state.holding])] };
      if (claim.op === "set" && !restores) setsByValue.set(key, [...earlier, claim]);
    }
    steps.push({ ...state, claim });
  }
  return { ...state, steps };
}

/** Whether the claim can bring back a value that was replaced, which makes its first statement true again. */
export function mayRevive(before: FoldState<Claim>, claim: Claim): boolean {
  return claim.op !== "add" || before.value === undefined;
}

/** One step of the fold, for a claim that is no rollback. */
export function advance<C extends Claim>(before: FoldState<C>, claim: C): FoldState<C> {
  const value = applyClaim(before.value, claim);
  if (value === undefined) return { ...nothing, forgotten: claim.forgets || before.forgotten };
  const replaces = claim.op === "set" && !claim.restates && !sameValue(value, before.value);
  const canDrop =
    replaces || claim.op === "remove" || (claim.op === "add" && typeof value !== "string" && !Array.isArray(value));
  return {
    value,
    ...((!replaces || claim.amends) && partsOf(before)),
    ...partsOf(claim),
    holding: [...(canDrop ? stillHolding(value, before.holding, replaces) : before.holding), claim],
  };
}

function stillHolding<C extends Claim>(value: Json, claims: C[], replaced: boolean): C[] {
  const contains = containedIn(value);
  return claims.filter(({ op, fragment = null }) =>
    op === "remove" ? !replaced : fragment !== null && (!replaced || op === "add") && contains(fragment),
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
  return a === null || b === null ? a === b : valueIdentity(a) === valueIdentity(b);
}

export function valueIdentity(value: Json): string {
  return typeof value === "string" ? comparable(value) : canonicalJson(value);
}

/** The members of a list. A string is a comma-separated list; "1,000" has no space and stays whole. */
export function listMembers(value: Json): Json[] {
  if (Array.isArray(value)) return value;
  return typeof value === "string"
    ? value
        .split(/, |,(?!\d)/)
        .map((item) => item.trim())
        .filter(Boolean)
    : [value];
}

function without(items: Json[], unwanted: Json[]): Json[] {
  const gone = new Set(unwanted.map(valueIdentity));
  return items.filter((item) => !gone.has(valueIdentity(item)));
}

function added(value: Json | undefined, fragment: Json): Json {
  if (Array.isArray(value)) return [...value, ...without(Array.isArray(fragment) ? fragment : [fragment], value)];
  if (typeof value === "string" && typeof fragment === "string") {
    return [value, ...without(listMembers(fragment), listMembers(value))].join(", ");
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
  const all = listMembers(value);
  const left = without(all, [fragment, ...listMembers(fragment)]);
  if (left.length === all.length) return value;
  if (left.length === 0) return undefined;
  return Array.isArray(value) ? left : left.join(", ");
}

function containedIn(value: Json): (fragment: Json) => boolean {
  const held = new Set(listMembers(value).map(valueIdentity));
  return (fragment) => {
    if (!isJsonObject(value) || !isJsonObject(fragment))
      return listMembers(fragment).every((item) => held.has(valueIdentity(item)));
    return Object.entries(fragment).every(([key, item]) => {
      const inner = own(value, key);
      return inner !== undefined && containedIn(inner)(item);
    });
  };
}
