import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const childFile = fileURLToPath(new URL("child.js", import.meta.url));

export interface Child {
  ready: Promise<unknown>;
  kill(): Promise<void>;
}

/** Starts writers and workers, and keeps what they say: each acknowledged write, and each error's code. */
export class Crowd {
  readonly stored: { user: string; id: string }[] = [];
  readonly errors = new Map<string, number>();
  /** Processes that ended without being killed. */
  crashes = 0;
  readonly #settings: object;
  readonly #alive = new Set<ChildProcess>();
  #started = 0;

  constructor(location: object, modelUrl: string) {
    this.#settings = { location, modelUrl };
  }

  start(role: "writer" | "worker", padding = 0): Child {
    const settings = JSON.stringify({ ...this.#settings, role, padding, name: `Zq${this.#started++}` });
    const child = spawn(process.execPath, [childFile, settings], { stdio: ["ignore", "pipe", "inherit"] });
    this.#alive.add(child);
    const closed = once(child, "close").then(([, signal]) => {
      this.#alive.delete(child);
      if (signal !== "SIGKILL") this.crashes++;
    });
    createInterface(child.stdout).on("line", (line) => {
      const [kind, first = "", second = ""] = line.split(" ");
      if (kind === "ready") child.emit("ready");
      if (kind === "stored") this.stored.push({ user: first, id: second });
      if (kind === "error") this.errors.set(first, (this.errors.get(first) ?? 0) + 1);
    });
    return {
      ready: Promise.race([once(child, "ready"), closed]),
      async kill() {
        child.kill("SIGKILL");
        await closed;
      },
    };
  }

  killAll(): void {
    for (const child of this.#alive) child.kill("SIGKILL");
  }
}
