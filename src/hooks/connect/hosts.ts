import { homedir } from "node:os";
import { join } from "node:path";
import type { JsonObject } from "../../core/json.ts";
import { withJsonServer, withTomlServer } from "./settings-files.ts";

type Environment = Record<string, string | undefined>;

interface Files {
  hooks: string;
  servers: string;
}

/** Where and how a coding agent is configured. */
export interface AgentHost {
  title: string;
  events: string[];
  projectFiles(root: string): Files;
  userFiles(env: Environment): Files;
  /** Adds the MCP server to a file's text or, with none, takes it out. */
  withServer(text: string, server: JsonObject | undefined): string;
  /** What the user must do before it takes effect. */
  lastStep: string;
}

const events = ["SessionStart", "UserPromptSubmit", "PostToolUse", "Stop", "SessionEnd"];

const codexFiles = (folder: string) => ({ hooks: join(folder, "hooks.json"), servers: join(folder, "config.toml") });

/** Codex gives a server only the variables that it names, and the server must find the same store as the hooks. */
const codexVariables = [
  "XDG_DATA_HOME",
  "INGAT_STORE",
  "INGAT_CONFIG",
  "INGAT_MODEL_API_KEY",
  "INGAT_EMBEDDER_API_KEY",
];

export const agentHosts: Record<string, AgentHost> = {
  "claude-code": {
    title: "Claude Code",
    events: [...events, "PostToolUseFailure"],
    projectFiles: (root) => ({ hooks: join(root, ".claude", "settings.json"), servers: join(root, ".mcp.json") }),
    userFiles: ({ CLAUDE_CONFIG_DIR: folder }) => ({
      hooks: join(folder || join(homedir(), ".claude"), "settings.json"),
      servers: join(folder || homedir(), ".claude.json"),
    }),
    withServer: (text, server) => withJsonServer(text, server && { type: "stdio", ...server }),
    lastStep: "Start a new session, and approve the MCP server if you are asked.",
  },
  codex: {
    title: "Codex",
    events,
    projectFiles: (root) => codexFiles(join(root, ".codex")),
    userFiles: ({ CODEX_HOME: folder }) => codexFiles(folder || join(homedir(), ".codex")),
    withServer: (text, server) => withTomlServer(text, server && { ...server, env_vars: codexVariables }),
    lastStep: "Start a new session, and trust each hook when you are asked.",
  },
};
