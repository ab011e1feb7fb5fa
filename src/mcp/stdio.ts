import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Memory } from "../api/handles/memory.ts";
import { asIngatError, type IngatError } from "../core/errors.ts";
import type { Scope } from "../core/scope.ts";
import { createMcpServer } from "./server.ts";

export interface StdioOptions {
  /** Runs in the background, and again on the next tool call if it failed. */
  open(): Promise<Memory>;
  scope: Scope;
  alsoRead?: Scope[];
  readOnly?: boolean;
  onError(error: IngatError): void;
}

export interface StdioServer {
  /** Resolves once standard input has ended, or `close` was called, and the memory is closed. */
  done: Promise<void>;
  close(): Promise<void>;
}

/** Serves one scope on standard input and output. The handshake never waits for the store or a model. */
export function serveMcpOnStdio({ open, scope, alsoRead, readOnly, onError }: StdioOptions): StdioServer {
  let opening: Promise<Memory> | undefined;
  function opened(): Promise<Memory> {
    if (opening) return opening;
    opening = open();
    opening.catch((error) => {
      opening = undefined;
      onError(asIngatError(error));
    });
    return opening;
  }

  const memory = async () => (await opened()).scope(scope, { alsoRead });
  const connection = serveStdio(() => createMcpServer({ memory, readOnly }), {
    onerror: (error) => onError(asIngatError(error, "invalid_input")),
  });
  // Opened now, so that queued learning resumes before any tool is called.
  void opened();

  let stop = () => {};
  const done = new Promise<void>((resolve) => {
    stop = resolve;
    process.stdin.once("end", resolve).once("close", resolve);
  }).then(async () => {
    await connection.close();
    await (await opening?.catch(() => undefined))?.close();
  });
  return {
    done,
    close() {
      stop();
      return done;
    },
  };
}
