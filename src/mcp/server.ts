import { createRequire } from "node:module";
import { type CallToolResult, McpServer } from "@modelcontextprotocol/server";
import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { type AgentTool, agentTools } from "../api/tools.ts";
import { messageOf } from "../core/errors.ts";

export interface McpParts {
  /** Called for each tool call and never for the handshake, so it may be slow. */
  memory(): Promise<ScopedMemory>;
  /** Leaves out the tools that write. */
  readOnly?: boolean;
  /** For an engine that may not redact by itself. */
  redact?(text: string): Promise<string>;
}

const { version } = createRequire(import.meta.url)("../../package.json");

const reading = "Long-term memory that lasts between conversations. Call `context` when a conversation or task starts";
const writing =
  ", and `remember` when the user states a lasting preference, decision or fact. Mark a rule as `standing`";

export function createMcpServer(parts: McpParts): McpServer {
  const instructions = `${reading}${parts.readOnly ? "" : writing}.`;
  const server = new McpServer(
    { name: "ingat", version },
    { instructions, capabilities: { tools: { listChanged: false } } },
  );
  for (const [name, tool] of Object.entries<AgentTool>(agentTools)) {
    const { title, description, input, output, readOnly, destructive = false } = tool;
    if (parts.readOnly && !readOnly) continue;
    const annotations = {
      readOnlyHint: readOnly,
      destructiveHint: destructive,
      idempotentHint: readOnly || destructive,
      openWorldHint: false,
    };
    server.registerTool(
      name,
      { title, description, inputSchema: input, outputSchema: output, annotations },
      (args, c) => call(parts, tool, args, c.mcpReq.signal),
    );
  }
  return server;
}

async function call(
  { memory, redact }: McpParts,
  tool: AgentTool,
  input: Record<string, unknown>,
  signal: AbortSignal,
): Promise<CallToolResult> {
  try {
    const clean = { ...input };
    for (const field of ["text", "query"]) {
      if (redact && typeof input[field] === "string") clean[field] = await redact(input[field]);
    }
    const result = await tool.run(await memory(), clean, signal);
    // A briefing is already written for a model to read.
    const text = typeof result.text === "string" && result.text ? result.text : JSON.stringify(result);
    return { content: [{ type: "text", text }], structuredContent: result };
  } catch (error) {
    return { content: [{ type: "text", text: messageOf(error) }], isError: true };
  }
}
