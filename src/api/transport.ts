import type { z } from "zod";
import type { IngatError } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";
import type { Operations } from "./operations/index.ts";

export type OperationName = keyof Operations;
export type InputOf<Name extends OperationName> = z.input<Operations[Name]["input"]>;
export type OutputOf<Name extends OperationName> = z.output<Operations[Name]["output"]>;

/** An operation's input without the parts that its method takes as arguments. */
export type OptionsOf<Name extends OperationName, Given extends string = never> = Omit<InputOf<Name>, Given> & {
  signal?: AbortSignal;
};

export interface Request {
  bank: string;
  /** For operations at the `scope` level. */
  scope?: Scope;
  input: unknown;
  signal?: AbortSignal;
}

/** Carries the handles' calls: to an engine in this process, or to a server. */
export interface Transport {
  send(name: OperationName, request: Request): Promise<unknown>;
  report(error: IngatError): void;
  close(): Promise<void>;
}

/** Calls an operation on one bank or scope. */
export type Call = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name> & { signal?: AbortSignal },
) => Promise<OutputOf<Name>>;

export function callsTo(transport: Transport, bank: string, scope?: Scope): Call {
  return async (name, options) => {
    const { signal, ...input } = (options ?? {}) as { signal?: AbortSignal };
    return (await transport.send(name, { bank, scope, input, signal })) as never;
  };
}
