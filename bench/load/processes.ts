import { fork } from "node:child_process";
import { on, once } from "node:events";

/** Starts a role of `role.ts` in a process of its own. Its log is written as usual, and discarded. */
export async function startProcess(role: "server" | "worker" | "bare", location, faults: string[]) {
  const child = fork(new URL("role.ts", import.meta.url), [role, JSON.stringify(location)], {
    stdio: ["ignore", "inherit", "ignore", "ipc"],
  });
  const exited = once(child, "exit");
  async function answer(field: string) {
    for await (const [message] of on(child, "message", { close: ["exit"] })) {
      if (field in message) return message[field];
    }
    throw new Error(`The ${role} ended early. ${faults.at(-1) ?? ""}`);
  }
  child.on("message", (message) => message.fault && faults.push(`${role}: ${message.fault}`));
  return {
    url: await answer("url"),
    /** Processor time in microseconds, and model calls, so far. */
    usage() {
      child.send("usage");
      return answer("usage");
    },
    async stop() {
      child.kill("SIGTERM");
      await exited;
    },
  };
}
