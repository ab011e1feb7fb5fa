import { createInterface } from "node:readline/promises";
import { IngatError } from "../core/errors.ts";
import type { Call } from "./call.ts";

/** Asks, and rejects unless the answer is yes. */
export async function confirm(
  { host, signal }: Pick<Call, "host" | "signal">,
  question: string,
  declined = "Nothing was erased.",
): Promise<void> {
  const prompt = createInterface({ input: host.stdin, output: host.stderr, terminal: false, signal });
  prompt.setPrompt(`${question} [y/N] `);
  prompt.prompt();
  const { value } = await prompt[Symbol.asyncIterator]().next();
  prompt.close();
  if (!/^y(es)?$/i.test(value?.trim() ?? "")) throw new IngatError("aborted", declined);
}
