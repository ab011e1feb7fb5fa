/** Something to time. `before` runs first, off the clock. */
export type Task = ((round: number) => unknown) | { before(round: number): unknown; run(round: number): unknown };

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Each task's median in milliseconds. They take turns, so that a busy machine slows all alike. */
export async function medians<Name extends string>(
  tasks: Record<Name, Task>,
  { rounds = 200, warmUp = 30 } = {},
): Promise<Record<Name, number>> {
  const timed = Object.entries<Task>(tasks).map(([name, task]) => ({
    name,
    ...(typeof task === "function" ? { before: () => {}, run: task } : task),
    times: [],
  }));
  for (let round = 0; round < warmUp + rounds; round++) {
    for (const { before, run, times } of timed) {
      await before(round);
      const start = performance.now();
      await run(round);
      if (round >= warmUp) times.push(performance.now() - start);
    }
  }
  return Object.fromEntries(timed.map(({ name, times }) => [name, median(times)]));
}

export const ms = (value: number) => `${Number(value.toPrecision(3))} ms`;

/** One row of the printed table. */
export interface Row {
  measure: string;
  ingat: string;
  against?: string;
  ratio?: number;
  target?: string;
  met?: boolean;
}

/** A time against another, whose ratio should be at most `most`. */
export function compared(measure: string, own: number, other: [name: string, ms: number], most?: number): Row {
  const ratio = Number((own / other[1]).toPrecision(2));
  const target = most === undefined ? {} : { target: `≤ ${most}`, met: own / other[1] <= most };
  return { measure, ingat: ms(own), against: `${other[0]}: ${ms(other[1])}`, ratio, ...target };
}
