import type { Command } from "./command.ts";

type Entry = [summary: string, load: () => Promise<{ command: Command }>];

/** Every command, under its heading in the help. Only the one that is named is loaded. */
export const catalog: Record<string, Record<string, Entry>> = {
  "Write and read": {
    record: ["Store events and return at once", () => import("./commands/record.ts")],
    remember: ["Store events, wait for learning and show what changed", () => import("./commands/remember.ts")],
    search: ["Find events and memories", () => import("./commands/search.ts")],
    context: ["Print the block for an agent's next prompt", () => import("./commands/context.ts")],
    profile: ["Read a profile, now or as of a date, or set its fields", () => import("./commands/profile.ts")],
    history: ["Show how a memory changed, and who said what", () => import("./commands/history.ts")],
    entities: ["List, correct, merge and part people and things", () => import("./commands/entities.ts")],
    scopes: ["List whose memories a bank holds", () => import("./commands/scopes.ts")],
    forget: ["Erase data and all that came of it", () => import("./commands/forget.ts")],
    docs: ["Add, list and remove documents", () => import("./commands/docs.ts")],
  },
  "Coding agents": {
    connect: ["Install the hooks and the MCP server in Claude Code or Codex", () => import("./commands/connect.ts")],
    hook: ["Handle one hook event of a coding agent", () => import("./commands/hook.ts")],
  },
  "Move data": {
    import: ["Read conversations, memories or an export", () => import("./commands/import.ts")],
    export: ["Print a bank, a scope or a person as JSON Lines", () => import("./commands/export.ts")],
    backup: ["Copy a SQLite store while it is in use", () => import("./commands/backup.ts")],
  },
  Serve: {
    serve: ["Serve the HTTP APIs, MCP and the inspector", () => import("./commands/serve.ts")],
    mcp: ["Serve MCP on standard input and output", () => import("./commands/mcp.ts")],
    worker: ["Run queued work, with no server", () => import("./commands/worker.ts")],
    keys: ["Create, list and revoke the server's keys", () => import("./commands/keys.ts")],
  },
  "Look after a store": {
    status: ["Show pending and failed work, rejected claims and token use", () => import("./commands/status.ts")],
    doctor: ["Check the configuration, the store and the models", () => import("./commands/doctor.ts")],
    retry: ["Resume failed work", () => import("./commands/retry.ts")],
    relearn: ["Learn from stored events again", () => import("./commands/relearn.ts")],
    reembed: ["Move the store to another embedder", () => import("./commands/reembed.ts")],
    maintain: ["End idle sessions, archive and expire, once", () => import("./commands/maintain.ts")],
    configure: ["Store the config file's schemas and bank settings", () => import("./commands/configure.ts")],
    migrate: ["Create or upgrade the tables", () => import("./commands/migrate.ts")],
  },
};
