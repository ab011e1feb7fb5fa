import type { ExpiryOptions } from "../../engine/expiry.ts";
import { camelCase, expiryOptions, isEmpty } from "../../memory-bank/shapes.ts";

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
  expiry(body: Parameters<typeof expiryOptions>[0]): ExpiryOptions {
    const given = expiryOptions(body);
    if (!this.paths) return given;
    if (!this.names("ttl", "expireTime")) return {};
    return (given.ttl ?? given.expiresAt) ? given : { ttl: null };
  }
}
