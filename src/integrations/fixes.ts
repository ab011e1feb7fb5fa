import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { type FinishedCall, toolCallEvent } from "../core/tool-call.ts";
import { defaultTimeoutMs, tryRead } from "./guard.ts";
import { decoded } from "./tool-calls.ts";

/** The known fixes for one turn's failed calls. Each error is looked up once, so later steps show the same. */
export class Fixes {
  readonly #memory: ScopedMemory;
  readonly #timeoutMs: number;
  readonly #byError = new Map<string, Promise<string>>();

  constructor(memory: ScopedMemory, { timeoutMs = defaultTimeoutMs }: { timeoutMs?: number }) {
    this.#memory = memory;
    this.#timeoutMs = timeoutMs;
  }

  /** For each of the turn's calls, the text to show after its result: none, or a fix that no earlier one shows. */
  async of(calls: (FinishedCall | undefined)[]): Promise<string[]> {
    const found = await Promise.all(calls.map((call) => (call?.ok === false ? this.#find(call) : "")));
    return found.map((fix, index) => (found.indexOf(fix) === index ? fix : ""));
  }

  #find(call: FinishedCall): Promise<string> {
    const key = JSON.stringify(call.output ?? "");
    const fix = this.#byError.get(key) ?? this.#read(call);
    this.#byError.set(key, fix);
    return fix;
  }

  async #read(call: FinishedCall): Promise<string> {
    const found = await tryRead(this.#memory, this.#timeoutMs, "find a fix", async (signal) => {
      // The error as it would be stored: bounded, and without secrets.
      const { output } = (await toolCallEvent({ ...call, output: decoded(call.output) })).payload;
      return output ? this.#memory.procedures.fixes(output, { signal }) : undefined;
    });
    return found?.text ?? "";
  }
}
