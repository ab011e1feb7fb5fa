import { stripVTControlCharacters } from "node:util";

// Two printings of one error differ in their paths, ports, times and ids, and in the noise around them.

const mostLines = 5;
const longestLine = 300;

/** Says that something failed, and not why: stack frames, counts, exit codes and pointers to logs. */
const noise =
  /^(?:at |File "|Traceback|During handling|raise |throw |\d* *\||[>❯] |(?:npm \S+ )?(?:code|errno|syscall|path)\b[: ]|(?:npm )?warn|Tests?(?: Suites| Files)?:? +\d|Node\.js v|make(?:\[\d+\])?: (?:\*\*\* \[|Entering|Leaving))|exit(?:ed with)? (?:code|status)|ELIFECYCLE|Lifecycle script|complete log|could not compile|aborting due to|\b(?:command|build|tests?|compilation) failed\.?$|\b\d+ (?:errors?|failed|failures?)\b/i;
const labelled =
  /(?:\b(?:\w*(?:Error|Exception)|error|fatal|panic|ERROR|FATAL)(?: ?\[\w+\]| [A-Z]+\d+)?:|\bERR(?:OR\b|!|_[A-Z])|^npm error|^E {2,}\S)/;
const errno = /\bE(?:ACCES|ADDR[A-Z]+|CONN[A-Z]+|EXIST|ISDIR|MFILE|NO[A-Z]+|PERM|PIPE|RESOLVE|TIMEDOUT)\b/;
const complaint =
  /error|fail|cannot|can't|could ?n[o']t|unable|not found|no such|no rule|denied|refused|invalid|missing|timed out|unknown|already/i;
const assertion = /assert|\bexpect(?:ed .* to |\()/i;
const failedTest = /^(?:--- )?(?:FAIL(?:ED)?\b|[●✕×] )/;

/** The few lines of a failed call's output that say what went wrong. */
export function errorLines(output: string): string[] {
  const printed = stripVTControlCharacters(output)
    .split(/[\r\n]+/)
    .map((line) => line.trim().slice(0, longestLine).toWellFormed());
  const lines = printed.filter((line) => !noise.test(line) && wordsOf(line).length > 0);
  const stated = lines.filter((line) => !failedTest.test(line) && (labelled.test(line) || errno.test(line)));
  const chosen =
    [stated, lines.filter((line) => complaint.test(line)), lines.slice(-2)].find((some) => some.length) ?? [];
  // "expected true to be false" is one error only within one test.
  const tests = chosen.every((line) => assertion.test(line)) ? lines.filter((line) => failedTest.test(line)) : [];
  const distinct = new Map([...tests.slice(0, 1), ...chosen].map((line) => [signature(line), line]));
  return [...distinct.values()].slice(0, mostLines);
}

const blank = "¤";
const varying = new RegExp(
  [
    String.raw`(?<=://[\w.-]{1,200})[:/][^\s'"]*`,
    // A path, but not a package such as lodash/fp.
    String.raw`(?<![\w@:/.])(?:[a-z]:[\\/]|(?:file:/)?(?:~|\.{1,2})?[\\/](?=[\w./@~-]))(?:[^'"\n]*(?=['"](?!\w))(?<=['"][^'"]*)|[^\s'"]*)`,
    String.raw`(?<![\w@./-])[\w@.-]+(?:[\\/][\w@.-]+)+\.[a-z]{1,5}\b`,
    String.raw`(?<![\w./-])[\w.-]+(?=:\d|\(\d+,\d+\))|\blocalhost\b`,
    String.raw`\b(?:mon|tue|wed|thu|fri|sat|sun|jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec),? (?=\d|\w{3} +\d)`,
    String.raw`\b(?:0x[\da-f]+|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}|(?=[a-f]*\d)[\da-f]{7,}|(?=\w*\d)\w{12,}|[a-z]+[_-]\d{3,})\b`,
  ].join("|"),
  "g",
);
/** Any number but an HTTP status. One inside a word, as in TS2304, is a name. */
const number =
  /(?<!(?:status|code|http(?:\/[\d.]+)?|error|returned)[: ]{1,2}(?=[45]\d\d\b))(?<![\w.])(?![45]\d\d (?:bad|unauth|forbid|not|conflict|too|internal|service|gateway))v?\d[\w.]*/g;
const labels = /^(?:¤|\w*error|\w*exception|err|npm|e|fatal|panic|failed|uncaught|bash|zsh|sh|line|stderr|message)$/;

function wordsOf(line: string): string[] {
  const general = line.toLowerCase().replace(varying, ` ${blank} `);
  const words =
    (assertion.test(line) ? general : general.replace(number, ` ${blank} `)).match(/[\p{L}\p{N}\p{M}_]+|¤/gu) ?? [];
  const start = words.findIndex((word) => !labels.test(word));
  return start === -1 ? [] : words.slice(start).filter((word, at, all) => word !== blank || all[at - 1] !== blank);
}

/** The same for two printings of one line. */
export function signature(line: string): string {
  return wordsOf(line).join(" ");
}

/** A text that may hold an error, such as a tool's output or a question that quotes one. */
export class ErrorText {
  readonly #lines: string[];
  readonly #stated: string[];
  readonly #details: Set<string>;

  constructor(text: string) {
    const plain = stripVTControlCharacters(text);
    this.#lines = plain.split(/[\r\n]+/).map((line) => ` ${signature(line.trim().slice(0, 2000))} `);
    this.#stated = errorLines(plain).map((line) => ` ${signature(line)} `);
    this.#details = new Set(detailsOf(plain));
  }

  /** Whether it holds the error that has these lines: the first and most of them, or nothing but some of them. */
  holds(lines: string[]): boolean {
    const tests = lines.map(lineTest);
    const found = tests.filter((test) => this.#lines.some(test));
    if (found.length === 0) return false;
    // The lines after the first are often advice that a tool prints with any error.
    const isMost = found[0] === tests[0] && found.length > lines.length / 2;
    return isMost || this.#stated.every((line) => found.some((test) => test(line)));
  }

  /** The share of these lines' words and numbers that it has as they are, from 0 to 1. */
  likeness(lines: string[]): number {
    const details = detailsOf(lines.join("\n"));
    return details.filter((detail) => this.#details.has(detail)).length / details.length;
  }
}

const detailsOf = (text: string): string[] => text.match(/[\p{L}\p{N}]+/gu) ?? [];

/** A word or two occur in anything, so a line that short must be all that a line says. */
function lineTest(line: string): (spaced: string) => boolean {
  const words = wordsOf(line);
  const own = ` ${words.join(" ")} `;
  const isDistinct =
    words.filter((word) => word !== blank).length >= 3 || errno.test(line) || /[^\0-\u2e7f]{6}/u.test(line);
  return (spaced) => (isDistinct ? spaced.includes(own) : spaced === own);
}
