import { defineCommand } from "../command.ts";

export const command = defineCommand({
  about: "It asks each model one short question, and changes no data. It downloads no language model.",
  examples: ["ingat doctor", "ingat doctor --config ingat.json --json"],
  async run(call) {
    const findings = await (await import("../checks.ts")).runChecks(call);
    await call.out.result(findings, findings);
    return findings.some(({ state }) => state === "failed") ? 1 : 0;
  },
});
