import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { delimiter, dirname, isAbsolute, join } from "node:path";
import { asIngatError, IngatError, messageOf } from "../../core/errors.ts";
import type { AgentHost } from "./hosts.ts";
import { withHooks } from "./settings-files.ts";

export interface Connection {
  host: AgentHost;
  files: { hooks: string; servers: string };
  /** The path of the `ingat` script. */
  script: string;
  /** The `PATH` in which to look for `ingat`. */
  searchPath: string;
  /** The flags that the hook and the server get. */
  flags: string[];
  remove: boolean;
}

/** The new text of one settings file. An empty text means no file. */
export interface Change {
  file: string;
  before: string;
  after: string;
  summary: string;
}

/** In seconds. Hosts allow little time at a session's end. */
const timeoutOf = (event: string) => (event === "SessionEnd" ? 3 : 30);

/** Reads both files before either is changed, so that a broken one leaves everything as it was. */
export function planConnection({ host, files, script, searchPath, flags, remove }: Connection): Change[] {
  const [command = "", ...start] = launcher(script, searchPath);
  const hook = shellLine([command, ...start, "hook", ...flags]);
  const handlers = host.events.map((event) => [event, { type: "command", command: hook, timeout: timeoutOf(event) }]);
  const server = { command, args: [...start, "mcp", "--this-project", ...flags] };
  return [
    change(files.hooks, remove ? "Ingat's hooks are taken out" : `${host.events.join(", ")} run: ${hook}`, (text) =>
      withHooks(text, remove ? {} : Object.fromEntries(handlers), script),
    ),
    change(
      files.servers,
      remove
        ? "The MCP server ingat is taken out"
        : `The MCP server ingat runs: ${shellLine([command, ...server.args])}`,
      (text) => host.withServer(text, remove ? undefined : server),
    ),
  ].filter(({ before, after }) => before !== after);
}

function change(file: string, summary: string, edit: (text: string) => string): Change {
  try {
    const before = existsSync(file) ? readFileSync(file, "utf8") : "";
    return { file, summary, before, after: edit(before) };
  } catch (error) {
    throw new IngatError("invalid_input", `Nothing was changed, because of ${file}. ${messageOf(error)}`, {
      cause: error,
    });
  }
}

/** A file is replaced whole or not at all. It keeps its permissions, and a link to it stays a link. */
export function applyChange({ file, after }: Change): void {
  try {
    const exists = existsSync(file);
    if (after === "" && !lstatSync(file).isSymbolicLink()) {
      rmSync(file);
      return;
    }
    const target = exists ? realpathSync(file) : file;
    const draft = `${target}.${process.pid}.tmp`;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(draft, after || (file.endsWith(".json") ? "{}\n" : ""), {
      mode: exists ? statSync(target).mode : undefined,
    });
    renameSync(draft, target);
  } catch (error) {
    throw asIngatError(error, "internal", `${file} could not be written: `);
  }
}

/** The bare name works on a teammate's machine too. npm's own additions to `PATH` will not be there for the host. */
function launcher(script: string, searchPath: string): string[] {
  const found = searchPath
    .split(delimiter)
    .filter((folder) => isAbsolute(folder) && !folder.includes("node_modules"))
    .map((folder) => join(folder, "ingat"))
    .find((path) => existsSync(path));
  return found && realpathSync(found) === realpathSync(script) ? ["ingat"] : [process.execPath, script];
}

function shellLine(words: string[]): string {
  const quoted = (word: string) => (process.platform === "win32" ? `"${word}"` : `'${word.replaceAll("'", `'\\''`)}'`);
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : quoted(word))).join(" ");
}
