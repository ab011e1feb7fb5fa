import { describe, expect, it } from "vitest";
import { withHooks, withJsonServer, withTomlServer } from "../../src/hooks/connect/settings-files.ts";

const server = { command: "ingat", args: ["mcp"] };

describe("a host's settings", () => {
  it("are read with a byte order mark, and keep their line ends", () => {
    const edited = withJsonServer('\uFEFF{\r\n    "a": 1\r\n}\r\n', server);
    expect(withJsonServer(edited, undefined)).toBe('{\r\n    "a": 1\r\n}\r\n');
    const toml = "\uFEFFa = 1\r\n";
    expect(withTomlServer(withTomlServer(toml, server), undefined)).toBe(toml);
  });

  it("lose only Ingat's handler from a group that the user shares with it", () => {
    const group = (...commands) => ({ matcher: "Bash", hooks: commands.map((command) => ({ command })) });
    const text = JSON.stringify({ hooks: { PostToolUse: [group("npx ingat hook", "lint hook")] } });
    expect(JSON.parse(withHooks(text, {}, "/x/main.js")).hooks).toEqual({ PostToolUse: [group("lint hook")] });
  });

  it("keep what the user added to the server, and the tables after it", () => {
    const after = '# About b\n[b]\nc = "d"\n';
    const text = `[mcp_servers.ingat]\ncommand = "old"\nargs = [\n  "x",\n]\n\n[mcp_servers.ingat.env]\nKEY = "v"\n\n${after}`;
    const edited = withTomlServer(text, server);
    expect(edited).toContain('KEY = "v"');
    expect(edited).not.toContain("old");
    expect(withTomlServer(edited, server)).toBe(edited);
    expect(withTomlServer(edited, undefined).trimStart()).toBe(after);
  });

  it("are refused where an edit would change something else", () => {
    expect(() => withTomlServer('mcp_servers = { docs = { command = "d" } }\n', server)).toThrow("not safe to edit");
    expect(() => withTomlServer("a = \n", server)).toThrow("Line 1");
  });
});
