import type { Attributes } from "@opentelemetry/api";
import { asIngatError } from "./errors.ts";

/** Where the OpenTelemetry API keeps what a host has installed. Looking here spares all others from loading it. */
const registry = Symbol.for("opentelemetry.js.api.1");

interface SpanOptions<Result> {
  /** Names and counts that the operator chose or code made. Never a text, a query, a scope or an id. */
  attributes?: Attributes;
  /** More attributes, from what the work gave. */
  describe?(result: Result): Attributes;
  /** For background work, which would otherwise join the trace of whichever call set its timer. */
  root?: boolean;
}

/** Runs `work` in an OpenTelemetry span, if the host has a provider. A failure shows as its code, never its message. */
export function inSpan<Result>(name: string, options: SpanOptions<Result>, work: () => Promise<Result>) {
  return registry in globalThis ? traced(name, options, work) : work();
}

async function traced<Result>(name: string, options: SpanOptions<Result>, work: () => Promise<Result>) {
  const { trace, SpanStatusCode } = await import("@opentelemetry/api");
  const { attributes, describe, root } = options;
  return trace.getTracer("ingat").startActiveSpan(name, { attributes, root }, async (span) => {
    try {
      const result = await work();
      if (describe) span.setAttributes(describe(result));
      return result;
    } catch (error) {
      span.setAttribute("error.type", asIngatError(error).code).setStatus({ code: SpanStatusCode.ERROR });
      throw error;
    } finally {
      span.end();
    }
  });
}
