/** The words that servers' own messages are made of. Alone or in a pair, they tell nothing about a person. */
const plainWords = new Set(
  `a an the and or but if of to in on at by for from with as is are was were be been has have had do does did not no
  can cannot could may must should will it its this that these there we our you your too than more less most only
  again later now currently temporarily please try retry wait check use used reduce contact support
  server service gateway upstream provider model models request requests response message messages input output
  token tokens key api rate limit limits quota usage capacity demand load loading memory time timeout minute min day
  seconds per error internal failed failure invalid bad unknown unsupported supported unexpected missing required
  found available unavailable overloaded busy reached exceeded exceeds high many long large maximum processing
  parameter value field type format schema json`.split(/\s+/),
);

const word = /[\p{L}\p{M}\p{N}\p{So}]+/gu;
const echoedRun = 3;

/** What a request held. */
export interface Sent {
  secrets: string[];
  /** What people said, and what is remembered of them. */
  texts: string[];
  instructions?: string[];
}

const wordsOf = (texts: string[]) => ` ${texts.join(" ").replaceAll("\\n", " ").toLowerCase().match(word)?.join(" ")} `;

/**
 * Providers quote requests in their errors, and errors end up in logs, where no erasure reaches.
 * Masks any run of the request's words, and single words of its texts and secrets unless they are plain.
 */
export function withoutEchoes(said: string, { secrets, texts, instructions = [] }: Sent): string {
  const [secret, personal] = [wordsOf(secrets), wordsOf(texts)];
  const request = secret + personal + wordsOf(instructions);
  // A piece of a number, or of a script without spaces, is an echo too.
  const echoed = (each: string) =>
    secret.includes(each) || personal.includes(/^[a-z]+$/.test(each) ? ` ${each} ` : each);
  const shown = said.replace(/\\+(u[\da-f]{4}|x[\da-f]{2}|.)|\p{C}/giu, " ").slice(0, 300);
  const words = shown.toLowerCase().match(word) ?? [];
  const masked = words.map((each) => !plainWords.has(each) && echoed(each));
  for (let end = echoedRun; end <= words.length; end++) {
    if (request.includes(` ${words.slice(end - echoedRun, end).join(" ")} `)) masked.fill(true, end - echoedRun, end);
  }
  let index = 0;
  return shown
    .replace(word, (each) => (masked[index++] ? "…" : each))
    .replace(/…([^\p{L}\p{N}]*…)+/gu, "…")
    .replace(/\s+/g, " ")
    .replace(/^ |[. ]+$/g, "");
}
