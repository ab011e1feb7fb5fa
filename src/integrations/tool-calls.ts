import { z } from "zod";
import { type AgentTool, agentTools } from "../api/tools.ts";
import { isJsonObject } from "../core/json.ts";
import { contextTag } from "../core/recalled.ts";
import { type FinishedCall, type ToolCallEvent, toolCallEvent } from "../core/tool-call.ts";

export interface ToolCallOptions {
  /** False records no tool calls, and `{ redact: false }` keeps the secrets in them. */
  toolCalls?: boolean | { redact?: boolean };
}

export const toolCallFields = {
  toolCalls: z.union([z.boolean(), z.strictObject({ redact: z.boolean().optional() })]).optional(),
};

/** The event for a call, unless the options or the call itself rule it out. */
export async function eventOfCall(
  call: FinishedCall,
  { toolCalls = true }: ToolCallOptions,
): Promise<ToolCallEvent | undefined> {
  if (toolCalls === false || usesMemory(call)) return undefined;
  return toolCallEvent({ ...call, output: decoded(call.output) }, toolCalls === true ? {} : toolCalls);
}

/** Many tools return their failure instead of throwing it: a command's exit code, or MCP's `isError`. */
export function reportsFailure(output: unknown): boolean {
  const value = decoded(output);
  if (typeof value === "string") return /^(\w*Error|Exit code [1-9]\d*)(:|\n|$)/.test(value);
  if (!isJsonObject(value)) return false;
  const exitCode = value.exitCode ?? value.exit_code ?? value.returncode ?? ("stderr" in value ? value.code : 0);
  const flagged = value.isError === true || value.success === false || value.ok === false;
  const { status, error } = value;
  return flagged || Boolean(error) || status === "error" || status === "failed" || Boolean(Number(exitCode));
}

/** Frameworks hand over arguments and results as values or as JSON text. */
export function decoded(value: unknown): unknown {
  if (typeof value !== "string" || !/^[[{]/.test(value)) return value;
  try {
    return JSON.parse(value);
  } catch {
    return value;
  }
}

/** Whether a tool is one of Ingat's own, under whatever name the program gave it. */
export function isMemoryTool(tool: { description?: unknown } | undefined): boolean {
  return Object.values(agentTools).some(({ description }) => description === tool?.description);
}

/** A record of a call to memory would be a copy of memories, which erasing them would not reach. */
function usesMemory({ name, arguments: given, output }: FinishedCall): boolean {
  const printed = typeof output === "string" ? output : (JSON.stringify(output) ?? "");
  if (printed.includes(`<${contextTag}>`) || name === "load_memory") return true;
  return Object.entries<AgentTool>(agentTools).some(
    ([own, tool]) =>
      name.endsWith(own) &&
      tool.input.safeParse(decoded(given)).success &&
      new RegExp(`"${Object.keys(tool.output.shape)[0]}\\\\?":`).test(printed),
  );
}
