import type { KeyInfo } from "../../server/keys.ts";
import { defineCommand, defineSubcommand } from "../command.ts";
import { flag } from "../flags.ts";
import { showScope, showTime } from "../terminal-text.ts";

function showReach({ readOnly, bank, scope }: KeyInfo): string {
  const banks = bank ? `the bank ${bank}` : "every bank";
  return `${readOnly ? "reads" : "reads and writes"} ${scope ? `${showScope(scope)} in ${banks}` : banks}`;
}

const create = defineSubcommand("Create a key, and print it this once", {
  about: "--bank limits it to a bank. Once a store has a key, its servers ask everyone for one.",
  flags: {
    name: flag.text("name", "What it is for"),
    scope: { ...flag.scope("Limit it to this scope"), variable: "INGAT_KEY_SCOPE" },
    readOnly: flag.toggle("Limit it to reading"),
  },
  examples: ["ingat keys create --name admin", "ingat keys create --bank shop --scope user_id=ana --read-only"],
  async run(call) {
    const { name, bank, scope, readOnly } = call.flags;
    const { createKey } = await import("../../server/keys.ts");
    const created = await createKey(await call.openStore("create"), { name, bank, scope, readOnly });
    await call.out.result(created, created.key);
    if (!call.out.json) call.out.note(`The key ${created.id} ${showReach(created)}. It will not be shown again.`);
  },
});

const list = defineSubcommand("List keys", {
  examples: ["ingat keys list"],
  async run(call) {
    const keys = await (await import("../../server/keys.ts")).listKeys(await call.openStore("refuse"));
    await call.out.result(
      keys,
      keys.map((key) => ({
        id: key.id,
        name: key.name,
        created: showTime(key.createdAt),
        revoked: key.revokedAt && showTime(key.revokedAt),
        access: showReach(key),
      })),
    );
    if (keys.length === 0 && !call.out.json) call.out.note("There are no keys.");
  },
});

const revoke = defineSubcommand("Revoke a key, on every server at once", {
  args: "<id>",
  examples: ["ingat keys revoke 3f9c01ab77de"],
  async run(call) {
    const { revokeKey } = await import("../../server/keys.ts");
    const revoked = await revokeKey(await call.openStore("refuse"), call.args[0] ?? "");
    await call.out.result(revoked, `Revoked the key ${revoked.id}.`);
  },
});

export const command = defineCommand({
  subcommands: { create, list, revoke },
  examples: ["ingat keys create --name admin", "ingat keys list"],
});
