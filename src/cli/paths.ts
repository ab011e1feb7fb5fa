import { homedir } from "node:os";
import { join } from "node:path";
import envPaths from "env-paths";

/** An MCP host or a service manager starts the command with no shell, so `~` arrives as it was typed. */
export const expandHome = (path: string) => path.replace(/^~(?=[/\\])/, () => homedir());

export const dataFolder = () => envPaths("ingat", { suffix: "" }).data;

/** Where coding agents' memory is kept unless `--store` names another place. */
export const agentStore = () => join(dataFolder(), "agents.db");

export const hookFailureLog = () => join(dataFolder(), "hook-failures.jsonl");
