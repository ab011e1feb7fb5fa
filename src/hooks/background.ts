import { statSync } from "node:fs";
import type { Socket } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import type { Memory } from "../api/handles/memory.ts";
import { listen, receive, send } from "./channel.ts";
import type { HookOptions } from "./handle.ts";

export interface OpenStore {
  /** Has no embedder and no model, so that no hook ever waits for one. */
  memory: Memory;
  options: HookOptions;
  /** The store's SQLite file, if it has one. */
  file: string | undefined;
  /** Opens the store again, with its models and a worker. */
  startWorker(): Promise<Memory>;
}

interface Parts {
  path: string;
  open(): Promise<OpenStore>;
  report(error: unknown): void;
  signal: AbortSignal;
}

/** How long it waits for the next hook: while a session is open, and when all have ended. */
const idleMs = { open: 30 * 60_000, ended: 10_000 };
const checkMs = 500;

/**
 * The process that hooks share. Loading the engine takes several times as long as starting Node, so it is loaded
 * here once. It also embeds and learns, and returns when it has been idle and that work is done.
 */
export async function serveHooks({ path, open, report, signal }: Parts): Promise<void> {
  const waiting: Socket[] = [];
  let accept = (socket: Socket) => void waiting.push(socket.on("error", () => {}));
  // It listens before it loads, so that hooks which start together find one process.
  const server = await listen(path, (socket) => accept(socket));
  if (!server) return;
  try {
    const service = new HookService(await open(), await import("./handle.ts"), report);
    accept = (socket) => void service.answer(socket).catch(report);
    for (const socket of waiting.splice(0)) accept(socket);
    await service.untilIdle(signal);
    server.close();
    await service.finish();
  } finally {
    server.close();
    for (const socket of waiting) socket.destroy();
  }
}

class HookService {
  readonly #store: OpenStore;
  readonly #hooks: typeof import("./handle.ts");
  readonly #report: Parts["report"];
  readonly #inode: number | undefined;
  /** The folder of each session that has not ended, by its id. */
  readonly #sessions = new Map<string, string>();
  #queue: Promise<unknown> = Promise.resolve();
  #finished = false;
  #lastHook = performance.now();

  constructor(store: OpenStore, hooks: typeof import("./handle.ts"), report: Parts["report"]) {
    this.#store = store;
    this.#hooks = hooks;
    this.#report = report;
    this.#inode = this.#currentInode();
  }

  /** Events are handled in the order they came. One that gets no answer is handled by the hook itself. */
  async answer(socket: Socket): Promise<void> {
    const input = await receive(socket);
    if (input === undefined) return;
    this.#lastHook = performance.now();
    const output = this.#queue.then(() => (this.#finished || this.#storeIsGone() ? undefined : this.#handle(input)));
    this.#queue = output;
    const text = await output;
    // Its hook hears of that only when this process has ended, and so has let go of the store.
    if (text === undefined) return void socket.unref();
    send(socket, text);
    socket.end();
  }

  async untilIdle(stop: AbortSignal): Promise<void> {
    const leaving = new AbortController();
    const signal = AbortSignal.any([stop, leaving.signal]);
    const watch = setInterval(() => this.#storeIsGone() && leaving.abort(), checkMs);
    try {
      // The hook that started this process is answered before the models load.
      await sleep(checkMs, undefined, { signal });
      await this.#queue;
      if (this.#storeIsGone()) return;
      const worker = await this.#store.startWorker().catch(this.#report);
      for (let settledAfter = -1; settledAfter !== this.#lastHook; ) {
        while (!this.#isIdle()) await sleep(checkMs, undefined, { signal });
        settledAfter = this.#lastHook;
        await this.#endSessions();
        await worker?.settle({ signal });
      }
    } catch (error) {
      if (!signal.aborted) this.#report(error);
    } finally {
      clearInterval(watch);
    }
  }

  /** Waits for the event in hand. Any that is still on its way goes back to its hook. */
  async finish(): Promise<void> {
    this.#finished = true;
    await this.#queue;
  }

  async #handle(input: string): Promise<string> {
    try {
      const hook = this.#hooks.readHookEvent(input);
      if (hook.hook_event_name === "SessionEnd") this.#sessions.delete(hook.session_id);
      else this.#sessions.set(hook.session_id, hook.cwd);
      return await this.#hooks.handleHook(this.#store.memory, hook, this.#store.options);
    } catch (error) {
      this.#report(error);
      return "";
    }
  }

  #isIdle(): boolean {
    return performance.now() - this.#lastHook > (this.#sessions.size > 0 ? idleMs.open : idleMs.ended);
  }

  /** A host that was killed never says that its session ended. A later prompt opens the session again. */
  async #endSessions(): Promise<void> {
    const { endSession, projectMemory } = this.#hooks;
    for (const [id, cwd] of [...this.#sessions]) {
      this.#sessions.delete(id);
      await endSession(projectMemory(this.#store.memory, cwd), id);
    }
  }

  /** What is written to a file that has been deleted or replaced would be lost. */
  #storeIsGone(): boolean {
    return this.#currentInode() !== this.#inode;
  }

  #currentInode(): number | undefined {
    const { file } = this.#store;
    return file === undefined ? undefined : statSync(file, { throwIfNoEntry: false })?.ino;
  }
}
