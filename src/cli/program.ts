import { createRequire } from "node:module";
import type * as Commander from "commander";
import { catalog } from "./catalog.ts";
import type { Command, Invocation } from "./command.ts";
import { type Flags, modelFlags, spelling, storeFlags } from "./flags.ts";
import type { Host } from "./host.ts";

const examples = [
  'ingat record "I moved to Lyon last week." --scope user_id=ana',
  'ingat search "where does Ana live" --scope user_id=ana',
  "ingat serve --open",
];

const variablesNote = "Each flag has a variable: --model-url is INGAT_MODEL_URL.";

/** Resolves to the exit code. */
export async function runProgram(argv: string[], host: Host, signal: AbortSignal): Promise<number> {
  // A reader that has gone, as `head` does, must not crash the program. Writes that matter check for themselves.
  for (const stream of [host.stdout, host.stderr]) stream.on("error", () => {});
  const hook = argv.includes("hook") && (await import("./hook/arguments.ts")).parseHook(argv);
  if (hook) {
    await (await import("./hook/run.ts")).runHook(hook, argv, host, signal);
    return 0;
  }
  const parsed = await parse(argv, host);
  if (typeof parsed === "number") return parsed;
  const { execute } = await import("./execute.ts");
  return execute(parsed, host, signal);
}

async function parse(argv: string[], host: Host): Promise<Invocation | number> {
  // Importing it as a module would first scan its source for exports, which slows every start.
  const require = createRequire(import.meta.url);
  const commander: typeof Commander = require("commander");
  const given = new Map<string, string[]>();
  let outcome: Invocation | number = 0;

  function addFlags(target: Commander.Command, flags: Flags, heading: string): void {
    for (const [name, { value, about, variable }] of Object.entries(flags)) {
      const usage = `--${spelling(name)}${value ? ` <${value}>` : ""}`;
      target.addOption(new commander.Option(usage, variable ? `${about} [${variable}]` : about).helpGroup(heading));
      target.on(`option:${spelling(name)}`, (text = "1") => given.set(name, [...(given.get(name) ?? []), text]));
    }
  }

  function describe(target: Commander.Command, command: Command): void {
    if (command.args) target.arguments(command.args);
    if (command.about) target.description(`${target.summary()}. ${command.about}`);
    addFlags(target, command.flags ?? {}, "Options:");
    target.addHelpText("after", helpFooter(command.examples, "`ingat --help` lists the store and model options."));
    for (const [name, subcommand] of Object.entries(command.subcommands ?? {}))
      describe(target.command(name).summary(subcommand.summary).description(subcommand.summary), subcommand);
    if (command.run) {
      target.action(() => {
        outcome = { command, args: target.args, given };
      });
    }
  }

  const program = new commander.Command("ingat")
    .description("Memory for AI agents.")
    .usage("<command> [options]")
    .helpOption("-h, --help", "Show this help")
    .commandsGroup("Help:")
    .helpCommand("help [command]", "Show a command's options and examples")
    .version(require("../../package.json").version, "-V, --version", "Show the version")
    .addHelpText("after", helpFooter(examples, "`ingat <command> --help` has more."))
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .configureOutput({
      writeOut: (text) => host.stdout.write(text),
      writeErr: (text) => host.stderr.write(text),
      outputError: (text, write) => write(text.replace(/^error:/, "ingat:")),
      getOutHelpWidth: () => Math.min(host.stdout.columns || 120, 120),
    })
    .exitOverride();
  addFlags(program, storeFlags, "Options of every command:");
  addFlags(program, modelFlags, "Model options of every command:");
  for (const [heading, entries] of Object.entries(catalog)) {
    for (const [name, [summary, load]] of Object.entries(entries)) {
      const target = program.command(name).summary(summary).description(summary).helpGroup(`${heading}:`);
      if (argv.includes(name)) describe(target, (await load()).command);
    }
  }

  try {
    program.parse(argv.length > 0 ? argv : ["--help"], { from: "user" });
  } catch (error) {
    if (!(error instanceof commander.CommanderError)) throw error;
    return error.exitCode === 0 ? 0 : 2;
  }
  return outcome;
}

function helpFooter(lines: string[], more: string): string {
  return `\nExamples:\n${lines.map((line) => `  ${line}\n`).join("")}\n${variablesNote}\n${more}`;
}
