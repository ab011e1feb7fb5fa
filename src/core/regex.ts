/**
 * About how many instructions a pattern compiles to. Compiling writes each counted repeat out, which for a
 * short pattern can take seconds, so users' patterns are sized first.
 */
export function expandedSize(pattern: string): number {
  const outer: number[] = [];
  let size = 0;
  let last = 0;
  for (const [token, count] of pattern.matchAll(
    /\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]\\])*\]?|\{(?:\d+,)?(\d+),?\}|./gs,
  )) {
    if (token === "(") {
      outer.push(size);
      size = last = 0;
    } else if (token === ")") {
      last = size;
      size += outer.pop() ?? 0;
    } else if (count !== undefined) {
      size += last * Math.max(Number(count) - 1, 0);
    } else {
      last = token.startsWith("\\Q") ? token.length : 1;
      size += last;
    }
  }
  return outer.reduce((sum, part) => sum + part, size);
}
