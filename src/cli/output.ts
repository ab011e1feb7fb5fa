import { createRequire } from "node:module";
import type { SingleBar } from "cli-progress";
import type { Progress } from "../core/contracts.ts";
import { asIngatError, type IngatError } from "../core/errors.ts";
import type { Host } from "./host.ts";
import { formatTable } from "./table.ts";
import { printable, printableJson } from "./terminal-text.ts";

/** Standard output was closed by its reader, as `head` does. That is not a failure. */
export class ReaderGone extends Error {}

/** A line of text, or the rows of a table. An empty or false one is left out. */
type Block = string | Record<string, unknown>[] | false | undefined;

/** Work that is over sooner than this shows no progress. */
const quietMs = 500;

/** Everything that a command prints passes through here, so that no stored text can control the terminal. */
export class Output {
  json: boolean;
  readonly #host: Host;
  #task: { name: string; startedAt: number; bar?: SingleBar } | undefined;

  constructor(host: Host, json: boolean) {
    this.#host = host;
    this.json = json;
  }

  /** Prints `value` under `--json`, and otherwise the blocks, with a blank line between them. */
  result(value: unknown, ...blocks: Block[]): Promise<void> {
    const { isTTY, columns } = this.#host.stdout;
    this.endProgress();
    if (this.json) return this.write(`${printableJson(value, 2)}\n`);
    const texts = blocks.flatMap((block) => {
      if (!block || block.length === 0) return [];
      return typeof block === "string" ? block : formatTable(block, isTTY ? columns : undefined);
    });
    return this.write(texts.length > 0 ? `${texts.join("\n\n")}\n` : "");
  }

  /** Writes to standard output, and waits for a slow reader. JSON text keeps its meaning. */
  write(text: string): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#host.stdout.write(printable(text), (error?: NodeJS.ErrnoException | null) => {
        if (!error) resolve();
        else if (error.code === "EPIPE") reject(new ReaderGone());
        else reject(asIngatError(error, "internal", "The output could not be written: "));
      });
    });
  }

  /** An aside, on standard error. */
  note(text: string): void {
    this.endProgress();
    this.#host.stderr.write(`${printable(text)}\n`);
  }

  fail({ code, message, retryable }: IngatError): void {
    this.note(this.json ? printableJson({ error: { code, message, retryable } }) : `ingat: ${message}`);
  }

  /** A bar on a terminal. In a log, a line every ten seconds. */
  progress({ task, done, total, unit }: Progress): void {
    if (this.#task?.name !== task) this.endProgress();
    this.#task ??= { name: task, startedAt: performance.now() };
    if (!this.#task.bar && done < total && performance.now() - this.#task.startedAt > quietMs)
      this.#task.bar = this.#startBar({ task, done, total, unit });
    this.#task.bar?.setTotal(total);
    this.#task.bar?.update(done);
    if (done >= total) this.endProgress();
  }

  endProgress(): void {
    this.#task?.bar?.stop();
    this.#task = undefined;
  }

  #startBar({ task, done, total, unit }: Progress): SingleBar {
    const bars: typeof import("cli-progress") = createRequire(import.meta.url)("cli-progress");
    const stream = this.#host.stderr;
    const amount = (count: number) =>
      unit === "bytes" ? `${(count / 1e6).toFixed(1)} MB` : count.toLocaleString("en");
    const bar = new bars.SingleBar(
      {
        stream,
        noTTYOutput: true,
        notTTYSchedule: 10_000,
        linewrap: true,
        barsize: 24,
        format: (options, state) =>
          `${stream.isTTY ? `${bars.Format.BarFormat(state.progress, options)} ` : ""}` +
          `${amount(state.value)} of ${amount(state.total)}  ${printable(task)}`,
      },
      bars.Presets.shades_classic,
    );
    bar.start(total, done);
    return bar;
  }
}
