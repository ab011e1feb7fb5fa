import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Call } from "../call.ts";
import { defineCommand } from "../command.ts";
import { commonFlags, type Flags, flag, spelling, usageError, variableOf } from "../flags.ts";
import { mainScript } from "../script.ts";

const notPassedOn = new Set(["json", "thisProject", "thisUser"]);

export const command = defineCommand({
  args: "<host>",
  about:
    "The host is claude-code or codex. Store and model flags are passed on to the hooks and the server. On a terminal, it shows what would change and asks first.",
  flags: {
    user: { ...flag.toggle("For all your projects, not only the one in this folder"), variable: "INGAT_CONNECT_USER" },
    remove: { ...flag.toggle("Take them out again. The memories stay"), variable: "INGAT_CONNECT_REMOVE" },
    yes: { ...flag.toggle("Do not ask"), variable: "INGAT_CONNECT_YES" },
    dryRun: flag.toggle("Change nothing, and show what would change"),
  },
  examples: [
    "ingat connect claude-code",
    "ingat connect codex --user --model-url http://localhost:11434/v1 --model-name qwen3:8b",
    "ingat connect claude-code --remove",
  ],
  async run(call) {
    const {
      flags,
      out,
      host: { env, stdin },
    } = call;
    const { agentHosts } = await import("../../hooks/connect/hosts.ts");
    const { applyChange, planConnection } = await import("../../hooks/connect/plan.ts");
    const { checkoutRoot } = await import("../../core/coding-agent/scopes.ts");
    const [name = ""] = call.args;
    const host = Object.hasOwn(agentHosts, name) ? agentHosts[name] : undefined;
    if (!host) throw usageError(`The host must be ${Object.keys(agentHosts).join(" or ")}, not "${name}".`);
    const { remove = false, dryRun = false } = flags;
    const changes = planConnection({
      host,
      files: flags.user || flags.thisUser ? host.userFiles(env) : host.projectFiles(checkoutRoot(".")),
      script: mainScript,
      searchPath: env.PATH ?? "",
      flags: await flagsToPassOn(call),
      remove,
    });
    const shown = changes.map(({ file, summary }) => `${file}\n  ${summary}`).join("\n");
    const asks = changes.length > 0 && !dryRun && !flags.yes && stdin.isTTY;
    if (asks) {
      out.note(shown);
      await (await import("../confirm.ts")).confirm(call, "Make these changes?", "Nothing was changed.");
    }
    if (!dryRun) for (const change of changes) applyChange(change);
    const state = remove ? `${host.title} is not connected here.` : `${host.title} is connected. ${host.lastStep}`;
    await out.result(
      { dryRun, changes: changes.map(({ file, summary }) => ({ file, summary })) },
      !asks && shown,
      changes.length === 0 ? `Nothing to change. ${state}` : dryRun ? "Nothing was changed." : state,
    );
  },
});

/** Hosts start a hook from any folder, so paths are made absolute. A project's settings are shared, so they get no secret. */
async function flagsToPassOn({ given }: Pick<Call, "given">): Promise<string[]> {
  const { expandHome } = await import("../paths.ts");
  return Object.entries(commonFlags as Flags).flatMap(([name, declared]) => {
    const text = given.get(name)?.at(-1);
    if (text === undefined || notPassedOn.has(name)) return [];
    const option = `--${spelling(name)}`;
    if (name.endsWith("ApiKey") || /:\/\/[^/]*:[^/]*@|[?&]password=/.test(text))
      throw usageError(
        `${option} holds a secret, which does not belong in a settings file. Set ${variableOf(name, declared)} instead.`,
      );
    const isModelFile =
      ["model", "embedder", "reranker"].includes(name) && text !== "local" && existsSync(expandHome(text));
    const isPath = name === "config" || (name === "store" && !text.includes("://")) || isModelFile;
    return declared.value ? [option, isPath ? resolve(expandHome(text)) : text] : [option];
  });
}
