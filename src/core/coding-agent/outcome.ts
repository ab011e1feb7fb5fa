import { isJsonObject } from "../json.ts";

interface Outcome {
  ok: boolean;
  output: unknown;
}

/** The lines that Codex puts before a command's output. */
const header =
  /^(?:(?:Chunk ID|Wall time|Exit code|Process exited with code|Original token count|Total output lines)\b.*\n?)+(?:(?:Final o|O)utput:\n?)?/;
const exitCode = /^(?:Exit code:?|Process exited with code) (-?\d+)/m;

/** How common tools begin the line that reports a failure. */
const failureLine =
  /^(?:(?:[\w.]*(?:Error|Exception)|error|ERROR|fatal|panic)(?: ?\[\w+\]| TS\d+)?:|npm (?:ERR!|error) |Traceback \(most recent|(?:--- )?FAIL(?:ED)?\b|make(?:\[\d+\])?: \*\*\*| ?ELIFECYCLE )|^\S+: (?:fatal )?error\b|^\S+: .{0,200}(?:command not found|: not found|No such file or directory|Permission denied)$/m;
/** These print files, which may hold anything. */
const printsFiles = /^(?:cat|sed|head|tail|nl|grep|rg|git (?:diff|show|log|grep))\b/;

/** Whether a response to `PostToolUse` is a success. Codex sends failures there too, in several forms. */
export function outcomeOf(response: unknown, command: string | undefined): Outcome {
  if (typeof response === "string") return outcomeOfText(response, command);
  if (!isJsonObject(response)) return { ok: true, output: response };
  const { metadata, stdout, stderr, output, error, isError, is_error, success, interrupted } = response;
  const code = response.exit_code ?? response.exitCode ?? (isJsonObject(metadata) ? metadata.exit_code : undefined);
  const printed = [stdout, stderr, output, error].filter((part) => typeof part === "string");
  const ok = !(code || error || isError || is_error || interrupted || success === false);
  return { ok, output: printed.length > 0 ? printed.join("\n") : response };
}

function outcomeOfText(text: string, command: string | undefined): Outcome {
  const wrapped = wrappedOutput(text);
  if (wrapped) return outcomeOf(wrapped, command);
  const opening = header.exec(text)?.[0] ?? "";
  const output = text.slice(opening.length);
  const code = exitCode.exec(opening)?.[1];
  if (code !== undefined) return { ok: code === "0", output };
  // Some versions of Codex send the output alone, with no exit code.
  return { ok: command === undefined || printsFiles.test(command) || !failureLine.test(output), output };
}

function wrappedOutput(text: string): unknown {
  try {
    return /^\{.*"exit_code"/s.test(text) ? JSON.parse(text) : undefined;
  } catch {
    return undefined;
  }
}
