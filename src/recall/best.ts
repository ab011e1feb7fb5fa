/** The highest-scoring few of a stream of numbered things, kept in a min-heap. Of equal scores the earlier stays. */
export class Best {
  /** Only a higher score gets in. */
  floor = Number.NEGATIVE_INFINITY;
  readonly #scores: Float64Array;
  readonly #numbers: Float64Array;

  constructor(count: number) {
    this.#scores = new Float64Array(count).fill(Number.NEGATIVE_INFINITY);
    this.#numbers = new Float64Array(count).fill(-1);
  }

  /** For a score above `floor`. */
  add(number: number, score: number): void {
    const scores = this.#scores;
    const numbers = this.#numbers;
    let at = 0;
    for (let child = 1; child < scores.length; child = 2 * at + 1) {
      if (child + 1 < scores.length && (scores[child + 1] as number) < (scores[child] as number)) child++;
      if ((scores[child] as number) >= score) break;
      scores[at] = scores[child] as number;
      numbers[at] = numbers[child] as number;
      at = child;
    }
    scores[at] = score;
    numbers[at] = number;
    this.floor = scores[0] as number;
  }

  /** In no order. */
  numbers(): number[] {
    return Array.from(this.#numbers).filter((number) => number >= 0);
  }
}
