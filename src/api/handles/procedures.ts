import type { Scope } from "../../core/scope.ts";
import type { Page } from "../../core/shapes.ts";
import type { Fixes } from "../../engine/procedures/fixes.ts";
import type { LearnedProcedure } from "../../engine/procedures/learn.ts";
import type { Procedure } from "../../engine/procedures/procedures.ts";
import type { Call, OptionsOf } from "../transport.ts";

/** How tasks are done. A procedure is a memory, so `memories` revises, deletes and rolls it back. */
export class Procedures {
  readonly #call: Call;
  readonly #alsoRead: Scope[] | undefined;

  constructor(call: Call, alsoRead: Scope[] | undefined) {
    this.#call = call;
    this.#alsoRead = alsoRead;
  }

  create(procedure: OptionsOf<"procedures.create">): Promise<Procedure> {
    return this.#call("procedures.create", procedure);
  }

  /** Newest first. */
  list(options: OptionsOf<"procedures.list"> = {}): Promise<Page<Procedure>> {
    return this.#call("procedures.list", options);
  }

  /** Those that suit a task, best first, from this scope and those that it also reads. */
  find(task: string, options?: OptionsOf<"procedures.find", "task" | "alsoRead">): Promise<Procedure[]> {
    return this.#call("procedures.find", { ...options, task, alsoRead: this.#alsoRead });
  }

  /** What fixed this error before, whatever its paths, ports and times, from this scope and those that it also reads. */
  fixes(error: string, options?: OptionsOf<"procedures.fixes", "error" | "alsoRead">): Promise<Fixes> {
    return this.#call("procedures.fixes", { ...options, error, alsoRead: this.#alsoRead });
  }

  /** Has the model write down how a session's tool calls solved its task. */
  learn(session: string, options?: OptionsOf<"procedures.learn", "session">): Promise<LearnedProcedure> {
    return this.#call("procedures.learn", { ...options, session });
  }

  /** Counts one use. Procedures that work rank higher. */
  outcome(id: string, outcome: "success" | "failure"): Promise<Procedure> {
    return this.#call("procedures.outcome", { id, outcome });
  }
}
