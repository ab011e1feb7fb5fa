import { bankNameShape } from "../core/bank.ts";
import { asIngatError, throwIfAborted } from "../core/errors.ts";
import { checkScope } from "../core/scope.ts";
import { parse } from "../core/shapes.ts";
import { inSpan } from "../core/trace.ts";
import type { Engine, ScopeRef } from "../engine/engine.ts";
import type { Operation } from "./operation.ts";
import { operations } from "./operations/index.ts";
import type { OperationName, Request } from "./transport.ts";

/** Checks a request and runs it. Only an `IngatError` comes out. */
export async function dispatch(
  engine: Engine,
  name: OperationName,
  { bank, scope, input, signal }: Request,
): Promise<unknown> {
  const operation: Operation = operations[name];
  try {
    throwIfAborted(signal);
    const ref = {
      engine,
      bank: parse(bankNameShape, bank, "The bank's name"),
      scope: operation.level === "scope" ? checkScope(scope) : undefined,
      signal,
    };
    engine.worker.serve(bank);
    const run = () => operation.run(ref as ScopeRef, parse(operation.input, input, name));
    return await inSpan(`ingat.${name}`, { attributes: { "ingat.bank": bank } }, run);
  } catch (error) {
    throw asIngatError(error);
  }
}
