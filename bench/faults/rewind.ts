import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { connectMemory, IngatError, type Memory } from "../../src/client/index.ts";
import { hashEmbedder } from "../../src/testing/index.ts";
import type { Postgres } from "./postgres.ts";

/** An embedding endpoint on loopback, so that the servers cache vectors as well as keywords. */
async function startEmbedder() {
  const embedder = hashEmbedder({ dimensions: 32 });
  const server = createServer(async (request, response) => {
    const { input } = (await json(request)) as { input: string[] };
    const vectors = await embedder.embed(input, { purpose: "document" });
    response.end(JSON.stringify({ data: vectors.map((vector, index) => ({ index, embedding: [...vector] })) }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}

function startServer(command: string, store: string, embedderUrl: string) {
  const flags = ["--port", "0", "--store", store, "--embedder-url", embedderUrl, "--embedder-name", "hash"];
  const child = spawn(process.execPath, [command, "serve", "--json", "--log-level", "silent", ...flags], {
    env: {},
    stdio: ["ignore", "pipe", "inherit"],
  });
  async function connect(): Promise<Memory> {
    for await (const line of createInterface(child.stdout)) return connectMemory({ url: JSON.parse(line).url });
    throw new Error("A server ended before it listened.");
  }
  return { connect, kill: () => child.kill("SIGKILL") };
}

/** A server may fail a call on a connection that died with the database. */
async function retrying<T>(call: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await call();
    } catch (error) {
      if (!(error instanceof IngatError && error.retryable) || attempt === 50) throw error;
      await sleep(200);
    }
  }
}

/** Each text holds a word of its own, by which it is known in any answer. */
class Ledger {
  readonly counts = { reads: 0, leaked: 0, missed: 0, undone: 0 };
  readonly #servers: Memory[];
  readonly #written: { user: string; word: string; kept: boolean }[] = [];

  constructor(servers: Memory[]) {
    this.#servers = servers;
  }

  async record(users: string[]): Promise<void> {
    for (const user of users) {
      const count = this.#written.length;
      const word = `pin${count}x`;
      const server = this.#servers[count % this.#servers.length] as Memory;
      await retrying(() => server.scope({ user }).record({ id: word, text: `My bank PIN is ${word}` }));
      await retrying(() => server.settle());
      this.#written.push({ user, word, kept: true });
    }
  }

  /** Returns a way to note that all written from now on was undone. */
  mark(): () => void {
    const { length } = this.#written;
    return () => {
      for (const write of this.#written.slice(length)) write.kept = false;
    };
  }

  /** Every user reads through every server, which also fills its caches. */
  async check(): Promise<void> {
    for (const server of this.#servers) {
      for (const reader of new Set(this.#written.map(({ user }) => user))) {
        const scope = server.scope({ user: reader });
        const hits = JSON.stringify(await retrying(() => scope.search("bank PIN", { limit: 50 })));
        const shown = hits + JSON.stringify(await retrying(() => scope.context("What is my bank PIN?")));
        this.counts.reads += 2;
        for (const { user, word, kept } of this.#written) {
          if (user !== reader) this.counts.leaked += Number(shown.includes(word));
          else if (kept) this.counts.missed += Number(!hits.includes(word));
          else this.counts.undone += Number(shown.includes(word));
        }
      }
    }
  }
}

/**
 * Takes PostgreSQL back to an older copy under two running servers, by a restore or a failover. The row keys
 * that the servers have cached are then given out again, to other users' texts.
 */
export async function rewind(how: "dump" | "standby", postgres: Postgres, command: string) {
  const embedder = await startEmbedder();
  const servers = [1, 2].map(() => startServer(command, postgres.url, embedder.url));
  try {
    const ledger = new Ledger(await Promise.all(servers.map((server) => server.connect())));
    await ledger.record(["ana", "bob"]);
    // Afterwards Ana has written more than the servers saw, then as much, then less. Cleo's scope is undone whole.
    for (const [round, writes] of [3, 2, 1].entries()) {
      const [goBack, undo] = [await postgres[how](), ledger.mark()];
      await ledger.record(["ana", "ana", `cleo${round}`]);
      await ledger.check();
      await goBack();
      undo();
      await ledger.record(["bob", `dev${round}`, ...Array(writes).fill("ana")]);
      await ledger.check();
    }
    return ledger.counts;
  } finally {
    for (const server of servers) server.kill();
    embedder.close();
  }
}
