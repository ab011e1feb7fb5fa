import { spawn } from "node:child_process";

const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

/** A machine with no browser is no failure: the address has been printed. */
export function openBrowser(url: string): void {
  const page = url.replace(/0\.0\.0\.0|\[::\]/, "localhost");
  spawn(openers[process.platform] ?? "xdg-open", [page], { stdio: "ignore", detached: true })
    .on("error", () => {})
    .unref();
}
