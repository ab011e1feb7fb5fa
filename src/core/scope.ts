import { z } from "zod";
import { canonicalJson, own } from "./json.ts";
import { limits } from "./limits.ts";
import { parse } from "./shapes.ts";
import { storable } from "./text.ts";

/** Whose memory this is, such as `{ user_id: "ana" }`. It matches exactly or not at all. */
export type Scope = Record<string, string>;

const part = z
  .string()
  .min(1, "must not be empty")
  .refine((text) => storable(text) === text, "must not contain a NUL or a lone surrogate");

export const scopeShape: z.ZodType<Scope, Scope> = z
  .preprocess(
    (value: Scope, context) => {
      // Zod drops this key silently, which would widen the scope.
      if (Object.hasOwn(value ?? {}, "__proto__")) context.addIssue("a scope cannot have the key __proto__");
      return value;
    },
    z.record(part, part),
  )
  .refine((scope) => Object.keys(scope).length > 0, 'a scope needs at least one key, such as { user_id: "ana" }')
  .refine(
    (scope) =>
      Object.keys(scope).length <= limits.scopePairs && Buffer.byteLength(scopeKey(scope)) <= limits.scopeBytes,
    `a scope holds at most ${limits.scopePairs} keys and ${limits.scopeBytes} bytes`,
  )
  .meta({ minProperties: 1 });

/** The keys of checked scopes, which are frozen. A handle's scope is checked once, not on each call. */
const checkedKeys = new WeakMap<object, string>();

/** A frozen copy of a valid scope. */
export function checkScope(scope: unknown): Scope {
  if (checkedKeys.has(scope as object)) return scope as Scope;
  const checked = Object.freeze(parse(scopeShape, scope, "The scope"));
  checkedKeys.set(checked, canonicalJson(checked));
  return checked;
}

/** The one spelling of a scope, whatever the order of its keys. */
export function scopeKey(scope: Scope): string {
  return checkedKeys.get(scope) ?? canonicalJson(scope);
}

export function scopeContains(scope: Scope, pairs: Scope): boolean {
  return Object.entries(pairs).every(([key, value]) => own(scope, key) === value);
}
