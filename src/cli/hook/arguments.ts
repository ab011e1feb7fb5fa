import { parseArgs } from "node:util";
import type { Invocation } from "../command.ts";
import { command } from "../commands/hook.ts";
import { commonFlags, type Flags, spelling } from "../flags.ts";

export interface HookInvocation extends Invocation {
  /** This is the background process, and it listens here. */
  channel: string | undefined;
}

const flags: Flags = { ...commonFlags, ...command.flags };
const names = new Map(Object.keys(flags).map((name) => [spelling(name), name]));

/** Undefined when the arguments name another command, or ask for help. What is not understood is left in `args`. */
export function parseHook(argv: string[]): HookInvocation | undefined {
  const types = [...names].map(([option, name]) => [option, { type: flags[name]?.value ? "string" : "boolean" }]);
  const options = { ...Object.fromEntries(types), channel: { type: "string" } };
  const { tokens, positionals, values } = parseArgs({ args: argv, options, strict: false, tokens: true });
  if (positionals[0] !== "hook" || values.help || values.h) return undefined;
  const given = new Map<string, string[]>();
  const args = positionals.slice(1);
  for (const token of tokens) {
    if (token.kind !== "option" || token.name === "channel") continue;
    const name = names.get(token.name);
    if (name && (token.value !== undefined || !flags[name]?.value)) given.set(name, [token.value ?? "1"]);
    else args.unshift(token.rawName);
  }
  return { command, args, given, channel: typeof values.channel === "string" ? values.channel : undefined };
}
