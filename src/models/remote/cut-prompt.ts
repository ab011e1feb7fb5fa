/** What is known of one call, for judging whether the server dropped part of its prompt without saying so. */
export interface PromptCounts {
  /** By our tokenizer, which can count several times fewer than the model's outside the Latin script. */
  sent: number;
  /** By the server. */
  read: number;
  /** The reply's tokens, reasoning aside. */
  written: number;
  contextTokens: number;
  ollama: boolean;
}

/**
 * Ollama cuts a prompt to its window or, in later releases, to a few tokens over half of it. A count of
 * such a size may be chance, so `recount` asks how much the server reads of a slightly longer prompt:
 * a whole prompt grows, and a cut one does not.
 */
export async function wasCut(counts: PromptCounts, recount: () => Promise<number | undefined>): Promise<boolean> {
  const { sent, read, written, contextTokens, ollama } = counts;
  // A count too small to be anyone's window, for a prompt that fits any default window, is a gateway's placeholder.
  if (read < 0.6 * sent && (read >= 128 || sent > 2048)) return true;
  // When a reply reaches the end of the window, Ollama drops the prompt's start to go on.
  if (ollama && read < contextTokens && read + written > contextTokens) return true;
  return hasSizeOfCut(counts) && ((await recount()) ?? Number.POSITIVE_INFINITY) <= read;
}

function hasSizeOfCut({ read, contextTokens, ollama }: PromptCounts): boolean {
  // A gateway can hide that Ollama is behind it. Recounts cost money elsewhere, so only the usual windows get one.
  const [steps, slack] = ollama ? [[256, 500, Math.floor(contextTokens / 2)], 16] : [[1024], 3];
  return steps.some((step) => read >= step && read % step <= slack);
}
