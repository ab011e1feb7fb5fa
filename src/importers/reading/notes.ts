/** What an import left out or assumed. Each thing is said once, with how often it happened. */
export class Notes {
  readonly #counts = new Map<string, number | undefined>();

  add(sentence: string): void {
    this.#counts.set(sentence, undefined);
  }

  /** `what` is a plural, such as "Messages dated today". */
  count(what: string, times = 1): void {
    if (times > 0) this.#counts.set(what, (this.#counts.get(what) ?? 0) + times);
  }

  /** Returns nothing to import, so that a reader can return it. */
  leaveOut(what: string, times = 1): [] {
    this.count(`${what}, left out`, times);
    return [];
  }

  list(): string[] {
    return [...this.#counts].map(([text, count]) => (count ? `${text}: ${count.toLocaleString("en")}.` : text));
  }
}
