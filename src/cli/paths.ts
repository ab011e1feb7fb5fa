import { homedir } from "node:os";

/** An MCP host or a service manager starts the command with no shell, so `~` arrives as it was typed. */
export const expandHome = (path: string) => path.replace(/^~(?=[/\\])/, () => homedir());
