import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { PerScope } from "./per-scope.ts";
import { decoded } from "./tool-calls.ts";

// A chain hands one model's reply to the next as a user's message, and a tool hands its argument to a sub-agent
// likewise. No framework marks these, so they are known by what a model has just written.

interface Written {
  text: string;
  kind: "reply" | "argument";
}

/** A person and a model often say the same short thing. */
const shortest = 20;
const keptMs = 5 * 60_000;
const keptPerScope = 50;

const recent = new PerScope<Set<Written>>();

/** Notes a model's reply, unless it only repeats what it was `asked`. */
export function noteReply(memory: ScopedMemory, reply: string, asked: string): void {
  note(memory, { text: reply, kind: "reply" }, asked);
}

/** Notes the arguments of a tool call. Call the result once the tool has returned. */
export function noteArguments(memory: ScopedMemory, given: unknown, asked: string): () => void {
  const drops = textsIn(decoded(given)).map((text) => note(memory, { text: text.trim(), kind: "argument" }, asked));
  return () => {
    for (const drop of drops) drop();
  };
}

/** What a person can have written of a message that has the user's role. Empty when it is all a model's. */
export function personsWords(memory: ScopedMemory, text: string): string {
  const copied = [...(recent.get(memory) ?? [])].find(
    (written) => written.text.length * 2 >= text.length && text.includes(written.text),
  );
  if (!copied) return text;
  // Around an argument is the tool's own template. Around a reply may be the words of someone who quotes it.
  return copied.kind === "argument" ? "" : text.replace(copied.text, "").trim();
}

function note(memory: ScopedMemory, written: Written, asked: string): () => void {
  if (written.text.length < shortest || asked.includes(written.text)) return () => {};
  const kept = recent.get(memory) ?? recent.set(memory, new Set());
  const drop = () => {
    clearTimeout(expiry);
    if (kept.delete(written) && kept.size === 0) recent.delete(memory);
  };
  const expiry = setTimeout(drop, keptMs).unref();
  const [oldest] = kept.add(written);
  if (oldest && kept.size > keptPerScope) kept.delete(oldest);
  return drop;
}

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(textsIn) : [];
}
