import type { Call } from "./call.ts";
import type { Flags } from "./flags.ts";

/** A command's file is loaded to print its help, so it imports anything heavy inside `run`. */
export interface Command<Own extends Flags = Flags> {
  /** In the notation of the help, such as `<file>` or `[text...]`. */
  args?: string;
  /** What the one-line summary leaves out. */
  about?: string;
  flags?: Own;
  examples: string[];
  subcommands?: Record<string, Command & { summary: string }>;
  /** Resolves to the exit code, when that is not 0. */
  run?(call: Call<Own>): Promise<unknown>;
}

export interface Invocation {
  command: Command;
  args: string[];
  /** The text of each flag, for each time that it was given. */
  given: Map<string, string[]>;
}

export function defineCommand<Own extends Flags>(command: Command<Own>): Command {
  return command as Command;
}

export function defineSubcommand<Own extends Flags>(summary: string, command: Command<Own>) {
  return { ...defineCommand(command), summary };
}
