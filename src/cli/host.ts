import type { Readable, Writable } from "node:stream";
import type { Environment } from "./flags.ts";

type Stream = Writable & { isTTY?: boolean; columns?: number };

/** What the program needs of `process`. */
export interface Host {
  stdin: Readable & { isTTY?: boolean };
  stdout: Stream;
  stderr: Stream;
  env: Environment;
}
