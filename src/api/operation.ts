import type { z } from "zod";
import type { Access } from "../core/grant.ts";
import type { BankRef, ScopeRef } from "../engine/engine.ts";

/** A `store` operation reaches past its bank, so a key that is limited to a bank may not call it. */
export type Level = "scope" | "bank" | "store";

interface Declaration<Ref, Input extends z.ZodType, Output extends z.ZodType> {
  summary: string;
  access: Access;
  /** Always a strict object, so that a misspelt option is refused. */
  input: Input;
  /** Results are plain JSON, the same in process and over HTTP. */
  output: Output;
  run(ref: Ref, input: z.output<Input>): Promise<z.output<Output>>;
}

/** One thing that Ingat does. The handles, HTTP, OpenAPI, MCP and agent tools all read this declaration. */
export interface Operation<Input extends z.ZodType = z.ZodType, Output extends z.ZodType = z.ZodType>
  extends Declaration<ScopeRef, Input, Output> {
  level: Level;
}

function at<Ref>(level: Level) {
  return <Input extends z.ZodType, Output extends z.ZodType>(declaration: Declaration<Ref, Input, Output>) =>
    ({ ...declaration, level }) as unknown as Operation<Input, Output>;
}

export const scopeOperation = at<ScopeRef>("scope");
export const bankOperation = at<BankRef>("bank");
export const storeOperation = at<BankRef>("store");
