import { describe, expect, it } from "vitest";
import { eventInputShape } from "../../src/core/event.ts";
import { readToolCall, toolCallEvent } from "../../src/core/tool-call.ts";

const token = `ghp_${"Zq3dE5fG7hJ9".repeat(3)}`;

describe("the event of a tool call", () => {
  it("holds the call, and is read back", async () => {
    const event = await toolCallEvent({ name: "Bash", arguments: '{"command":"ls"}', ok: true, output: "a.ts\n" });
    expect(event).toMatchObject({ type: "tool_call", role: "tool", text: "Bash: ls" });
    const call = { name: "Bash", arguments: { command: "ls" }, ok: true, output: "a.ts" };
    expect(readToolCall(eventInputShape.parse(event))).toEqual(call);
    expect(readToolCall({ type: "tool_call", payload: { name: "Bash" } })).toBeUndefined();
  });

  it("puts an error where it is searched", async () => {
    const event = await toolCallEvent({ name: "pay", arguments: { id: 7 }, ok: false, output: new Error("declined") });
    expect(event.text).toBe('pay: {"id":7}\nFailed: Error: declined');
  });

  it("redacts before it cuts, unless told not to", async () => {
    const output = `${"a ".repeat(490)}${token} ${"b ".repeat(5000)}`;
    const call = { name: "login", arguments: { password: "Zq3d horse" }, ok: false, output };
    expect(JSON.stringify(await toolCallEvent(call))).not.toContain("Zq3d");
    expect((await toolCallEvent(call, { redact: false })).payload.arguments).toEqual(call.arguments);
  });

  it("bounds anything that a tool returns", async () => {
    const output = { bytes: new Uint8Array(9), big: 1n, text: "😀\0".repeat(1e6), rows: Array(1e5).fill({ a: 1 }) };
    output.rows[0] = output;
    const event = await toolCallEvent({ name: "dump", arguments: output, ok: true, output });
    expect(JSON.stringify(eventInputShape.parse(event)).length).toBeLessThan(10_000);
  });
});
