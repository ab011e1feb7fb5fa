/** A failure that the server reported. */
export class ServerError extends Error {
  /** @param {string} message @param {import("../src/core/errors.ts").ErrorCode} [code] */
  constructor(message, code) {
    super(message);
    this.code = code;
  }
}

/** @param {unknown} error */
export const codeOf = (error) => (error instanceof ServerError ? error.code : undefined);

/** @param {unknown} error */
export const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** For `catch`, where something may have been erased meanwhile. @param {unknown} error */
export function ignoreMissing(error) {
  if (codeOf(error) !== "not_found") throw error;
  return undefined;
}

/** The validators' phrases, and what a form would say. @type {[RegExp, string][]} */
const phrases = [
  [/Too big: expected \w+ to have <=(\d+) (\w+)/, "can have at most $1 $2"],
  [/Too small: expected \w+ to have >=(\d+) (\w+)/, "needs at least $1 $2"],
  [/(?:Invalid input: )?expected ([^;]+?)(, received \w+)?(?=;|$)/, "must be $1"],
  [/must be (integer|int)\b/, "must be a whole number"],
  [/must be (string|number|boolean)\b/, "must be a $1"],
  [/must be array\b/, "must be a list"],
  [/must be object\b/, "must be an object"],
  [/must be >= /, "must be at least "],
  [/must be <= /, "must be at most "],
  [/must NOT have more than/, "can have at most"],
  [/must NOT have fewer than/, "needs at least"],
  [/must match format "(.+?)"/, "must be a valid $1"],
  [/must be equal to one of the allowed values/, "must be one of"],
];

/**
 * A refusal of input is written for programs: `memories.create: text: Too big…`. This makes it a sentence.
 * @param {string} message @param {string} operation
 */
export function inPlainWords(message, operation) {
  const faults = message
    .replace(`${operation}: `, "")
    .replace(/^The (value does not fit profile ".*?"|\w+'s value): /, "");
  const sentences = faults.split("; ").map((fault) => {
    const named = fault.replace(/^(?:[\w.[\]]+\.)?(\w+)(?:\[\d+\])?: /, "$1 ");
    const plain = phrases.reduce((text, [phrase, words]) => text.replace(phrase, words), named);
    return `${plain.charAt(0).toUpperCase()}${plain.slice(1).replace(/\.$/, "")}.`;
  });
  return sentences.join(" ");
}
