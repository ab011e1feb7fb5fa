import { writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { PassThrough, Readable } from "node:stream";
import { runProgram } from "../../src/cli/program.ts";
import { scratchFolder } from "../support/stores.ts";

// Coding agents' store and their log of failures are in the user's data folder, which tests must not see.
process.env.XDG_DATA_HOME = join(tmpdir(), `ingat-no-data-${process.pid}`);

function collector(traits) {
  const stream = Object.assign(new PassThrough(), { text: "" }, traits);
  return stream.on("data", (chunk) => (stream.text += chunk));
}

/** Runs the program in this process. `stdout` and `stderr` fill as it goes. */
export function start(argv, { stdin = "", env = {}, terminal } = {}) {
  const traits = terminal && { isTTY: true, ...terminal };
  const host = {
    stdin: Object.assign(Readable.from([Buffer.from(stdin)]), traits),
    stdout: collector(traits),
    stderr: collector(traits),
    env,
  };
  const stopping = new AbortController();
  const ended = runProgram(argv, host, stopping.signal).then((code) => ({
    code,
    stdout: host.stdout.text,
    stderr: host.stderr.text,
  }));
  return { ...host, ended, stop: () => stopping.abort() };
}

export const run = (argv, options) => start(argv, options).ended;

/** A folder with a store, and a way to run commands on it as Ana, with no embedder. */
export function workspace(variables = {}) {
  const folder = scratchFolder();
  const store = join(folder, "ingat.db");
  const env = { INGAT_STORE: store, INGAT_SCOPE: "user_id=ana", INGAT_NO_EMBEDDER: "1", ...variables };
  const ingat = (argv, options = {}) => run(argv, { ...options, env: { ...env, ...options.env } });
  return {
    folder,
    store,
    env,
    ingat,
    /** The result of a command that must succeed. */
    async json(argv, options) {
      const { code, stdout, stderr } = await ingat([...argv, "--json"], options);
      if (code !== 0) throw new Error(`Exit code ${code}: ${stderr}`);
      return JSON.parse(stdout);
    },
    file(name, content) {
      const path = join(folder, name);
      writeFileSync(path, typeof content === "string" || Buffer.isBuffer(content) ? content : JSON.stringify(content));
      return path;
    },
  };
}

export const userSchema = {
  type: "object",
  properties: {
    city: { type: "string" },
    zip: { type: "string" },
    age: { type: "integer" },
    languages: { type: "array", items: { type: "string" } },
  },
};
