import { z } from "zod";
import { isJsonObject, type Json } from "../../core/json.ts";
import type { RevisionOptions } from "../../core/learn-options.ts";
import { scopeShape } from "../../core/scope.ts";
import { nameShape, parse } from "../../core/shapes.ts";
import { type Duration, durationMs, durationShape, formatTime, timeShape } from "../../core/time.ts";
import { invalid } from "./errors.ts";

export function camelCase(name: string): string {
  return name.replace(/(?<=[a-z\d])_([a-z\d])/g, (_, letter: string) => letter.toUpperCase());
}

/** One level of a message: its fields in camelCase, and none that is null, which protobuf reads as absent. */
export function fieldsOf(value: unknown): unknown {
  if (!isJsonObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).flatMap(([name, field]): [string, Json][] =>
      field === null ? [] : [[camelCase(name), field]],
    ),
  );
}

/** A message in either casing. Unknown fields are dropped, and the keys of maps inside it are left alone. */
export function message<Fields extends z.ZodRawShape>(fields: Fields) {
  return z.preprocess(fieldsOf, z.object(fields));
}

/** Protobuf cannot tell an empty string, list or map from an absent one, and some clients send them all. */
export function isEmpty(value: unknown): boolean {
  return value === undefined || value === "" || (typeof value === "object" && Object.keys(value ?? {}).length === 0);
}

export function unlessEmpty<Shape extends z.ZodType>(shape: Shape) {
  return z.preprocess((value) => (isEmpty(value) ? undefined : value), shape.optional()).optional();
}

export function read<Shape extends z.ZodType>(shape: Shape, input: unknown): z.output<Shape> {
  return parse(shape, input, "The request");
}

/** An enum by name or by number. Its zero, named `…_UNSPECIFIED`, reads as absent. */
export function enumShape<const Name extends string>(numbers: Record<Name, number>) {
  const names = Object.keys(numbers) as Name[];
  const named = (value: unknown) =>
    value === 0 || (typeof value === "string" && value.endsWith("_UNSPECIFIED"))
      ? undefined
      : (names.find((name) => numbers[name] === value) ?? value);
  return z.preprocess(named, z.enum(names).optional()).optional();
}

/** Protobuf's JSON may quote an integer. */
export const countShape = z.preprocess(
  (value) => (typeof value === "string" && /^-?\d+$/.test(value) ? Number(value) : value),
  z.int().min(0),
);

export const secondsShape = z
  .string()
  .regex(/^\d+(\.\d+)?s$/, { error: 'expected a number of seconds, such as "3600s"', abort: true })
  .pipe(durationShape);

export function asSeconds(duration: Duration | undefined): string | undefined {
  return duration && `${durationMs(duration) / 1000}s`;
}

/** In UTC with nine digits of fraction, of which the engine's own times keep three. */
export const preciseTimeShape = z.string().transform((text, context) => {
  const time = timeShape.safeParse(text);
  if (!time.success) {
    context.addIssue("expected an RFC 3339 time, such as 2026-05-04T09:30:00Z");
    return z.NEVER;
  }
  const beyondMs = /[.,]\d{3}(\d+)/.exec(text)?.[1] ?? "";
  return `${formatTime(time.data.ms).slice(0, -1)}${beyondMs.padEnd(6, "0")}Z`;
});

/** As protobuf writes it: with 0, 3, 6 or 9 digits of fraction. */
export function trimTime(precise: string): string {
  return precise.replace(/(000)+Z$/, "Z").replace(".Z", "Z");
}

/** Reads take any scope, so that all that the library wrote is in reach. Writes keep to Google's rules. */
export const newScopeShape = scopeShape
  .refine((scope) => Object.keys(scope).length <= 5, "a scope holds at most 5 keys")
  .refine((scope) => Object.values(scope).every((value) => !value.includes("*")), "a scope's values cannot contain *");

export const labelsShape = z.record(nameShape, z.string().max(1000));

export const expiryFields = { ttl: secondsShape.optional(), expireTime: timeShape.optional() };

export function expiryOptions({ ttl, expireTime }: z.output<z.ZodObject<typeof expiryFields>>) {
  if (ttl !== undefined && expireTime !== undefined) throw invalid("Give `ttl` or `expireTime`, not both.");
  return { ttl, expiresAt: expireTime };
}

export const revisionFields = {
  revisionLabels: labelsShape.optional(),
  revisionTtl: secondsShape.optional(),
  revisionExpireTime: timeShape.optional(),
  disableMemoryRevisions: z.boolean().optional(),
};

export function revisionOptions(request: z.output<z.ZodObject<typeof revisionFields>>, now: number): RevisionOptions {
  const { revisionLabels, revisionTtl, revisionExpireTime, disableMemoryRevisions } = request;
  const ttls = [
    revisionTtl,
    revisionExpireTime && `${Math.max(revisionExpireTime.ms - now, 0)}ms`,
    disableMemoryRevisions && "0s",
  ].filter((ttl) => typeof ttl === "string");
  if (ttls.length > 1) throw invalid("Give one of `revisionTtl`, `revisionExpireTime` and `disableMemoryRevisions`.");
  return { labels: revisionLabels, revisionTtl: ttls[0] };
}

/** The fields that a PATCH changes: those that its `updateMask` names, or without one those that it fills. */
export class Mask {
  /** Undefined when the request has no mask. */
  readonly paths: string[][] | undefined;

  constructor(query: Record<string, string>) {
    const given = (query.updateMask ?? query.update_mask ?? "").split(",").filter((path) => path.trim());
    this.paths = given.length > 0 ? given.map((path) => path.trim().split(".").map(camelCase)) : undefined;
  }

  names(...fields: string[]): boolean {
    return this.paths?.some(([first = ""]) => first === "*" || fields.includes(first)) ?? false;
  }

  /** The field's new value, `cleared` when the mask names it and the body lacks it, or undefined when it stays. */
  pick<Body, Field extends keyof Body & string, const Cleared>(
    body: Body,
    field: Field,
    cleared: Cleared,
  ): Body[Field] | Cleared | undefined {
    if (!this.paths) return isEmpty(body[field]) ? undefined : body[field];
    return this.names(field) ? (body[field] ?? cleared) : undefined;
  }

  /** Naming the expiry and giving none takes it away. */
  expiry(body: Parameters<typeof expiryOptions>[0]): { ttl?: Duration | null; expiresAt?: z.output<typeof timeShape> } {
    const given = expiryOptions(body);
    if (!this.paths) return given;
    if (!this.names("ttl", "expireTime")) return {};
    return (given.ttl ?? given.expiresAt) ? given : { ttl: null };
  }
}
