import { once } from "node:events";
import { existsSync } from "node:fs";
import type { Memory } from "../api/handles/memory.ts";
import type { MemoryOptions, Runtime } from "../api/open.ts";
import { IngatError } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";
import type { Store } from "../store/store.ts";
import { type CommonValues, type Flags, usageError, type Values } from "./flags.ts";
import type { Host } from "./host.ts";
import type { Output } from "./output.ts";
import type { Settings } from "./settings.ts";

export interface Opening extends Pick<MemoryOptions, "worker" | "onError" | "onProgress"> {
  /** When the SQLite file does not exist: make it, read it as empty, or fail. A mistyped path must not pass unseen. */
  ifMissing: "create" | "empty" | "refuse";
  /** The models that the command uses. The others are never loaded, nor checked against the store. */
  uses?: ("model" | "embedder")[];
}

/** One run of a command. What it opens is closed when the command ends. */
export class Call<Own extends Flags = Flags> {
  readonly args: string[];
  readonly flags: Values<Own> & CommonValues;
  /** The text of each flag on the command line, for each time that it was given. */
  readonly given: Map<string, string[]>;
  readonly settings: Settings;
  readonly host: Host;
  readonly out: Output;
  /** Fires on SIGINT and SIGTERM. */
  readonly signal: AbortSignal;
  readonly #opened: { close(): Promise<void> }[] = [];

  constructor(parts: Pick<Call<Own>, "args" | "flags" | "given" | "host" | "out" | "signal">, settings: Settings) {
    this.args = parts.args;
    this.flags = parts.flags;
    this.given = parts.given;
    this.host = parts.host;
    this.out = parts.out;
    this.signal = parts.signal;
    this.settings = settings;
  }

  /** The value of `--scope`, for a command that cannot do without it. */
  scope(): Scope {
    const { scope } = this.flags as { scope?: Scope };
    if (scope) return scope;
    throw usageError("Say whose memory with --scope or INGAT_SCOPE, such as --scope user_id=ana.");
  }

  get storeKind(): "postgres" | "memory" | "file" {
    const { store } = this.settings;
    return /^postgres(ql)?:\/\//i.test(store) ? "postgres" : store === ":memory:" ? "memory" : "file";
  }

  /** Any other URL is left for the store to refuse, since its password must not be printed. */
  get storeIsMissing(): boolean {
    const { store } = this.settings;
    return this.storeKind === "file" && store !== "" && !store.includes("://") && !existsSync(store);
  }

  /** The bank, with the config file's schemas and settings stored in it. No timer runs unless `worker` says so. */
  async open({ ifMissing, uses = [], ...options }: Opening): Promise<{ memory: Memory; runtime: Runtime }> {
    const { bank, bankSettings, redact, postgresSchema, migrate, model, embedder, reranker } = this.settings;
    const store = this.#locate(ifMissing);
    const standIn = store !== this.settings.store;
    const [{ openRuntime }, { Memory }] = await Promise.all([
      import("../api/open.ts"),
      import("../api/handles/memory.ts"),
    ]);
    const embeds = uses.includes("embedder") && !standIn;
    const runtime = this.closeLater(
      await openRuntime({
        store,
        postgresSchema,
        migrate: standIn || migrate,
        model: uses.includes("model") ? model : false,
        embedder: embeds ? embedder : false,
        reranker: embeds ? reranker : false,
        redact: redact === "secrets" ? redact : undefined,
        worker: false,
        onError: (error) => this.out.note(`ingat: ${error.message}`),
        onProgress: (progress) => this.out.progress(progress),
        ...options,
      }),
    );
    const memory = new Memory(runtime, bank);
    const { profiles, ...sections } = bankSettings;
    if (ifMissing === "create" || standIn || bank === "default" || Object.keys(bankSettings).length > 0)
      await memory.banks.open(bank, { profiles });
    if (Object.keys(sections).length > 0) await memory.configure(sections);
    return { memory, runtime };
  }

  /** The store alone, with no engine. */
  async openStore(ifMissing: "create" | "refuse"): Promise<Store> {
    const { openStore } = await import("../store/open.ts");
    const { postgresSchema, migrate } = this.settings;
    return this.closeLater(await openStore({ store: this.#locate(ifMissing), postgresSchema, migrate }));
  }

  closeLater<Resource extends { close(): Promise<void> }>(resource: Resource): Resource {
    this.#opened.unshift(resource);
    return resource;
  }

  /** Keeps the process alive until SIGINT, SIGTERM or the end of `work`. */
  async untilStopped(...work: Promise<void>[]): Promise<void> {
    if (this.signal.aborted) return;
    const keepAlive = setInterval(() => {}, 2 ** 30);
    await Promise.race([once(this.signal, "abort"), ...work]).finally(() => clearInterval(keepAlive));
  }

  async close(): Promise<void> {
    for (const resource of this.#opened.splice(0)) await resource.close();
  }

  #locate(ifMissing: Opening["ifMissing"]): string {
    const { store } = this.settings;
    if (ifMissing === "create" || !this.storeIsMissing) return store;
    if (ifMissing === "refuse") throw new IngatError("not_found", `There is no store at ${store}.`);
    this.out.note(`ingat: There is no store at ${store} yet.`);
    return ":memory:";
  }
}
