import { hashText } from "../recall/text/hash.ts";
import type { Block } from "./outline.ts";

export interface Chunk {
  /** The headings above it, outermost first, joined by ` > `. */
  heading: string;
  text: string;
}

/** In UTF-8 bytes, which track tokens in every script: about what a small embedder reads whole. */
const largest = 1000;
const smallest = 200;
const longestHeading = 200;

/** Where a long block is cut, from the most natural place to the least. */
const finerCuts = [/(?<=\n)/, /(?<=[.!?؟।]\s|[。！？])/, /(?<=\s)/];

/** A chunk never crosses a heading, and never cuts a block that fits in one. */
export function chunkBlocks(blocks: Block[]): Chunk[] {
  const sections: { heading: string; parts: string[] }[] = [{ heading: "", parts: [] }];
  let path: Required<Block>[] = [];
  for (const [i, { text, level }] of blocks.entries()) {
    if (level === undefined || text.length > longestHeading) {
      for (const part of tableParts(text)) sections.at(-1)?.parts.push(`${part}\n\n`);
      continue;
    }
    path = [...path.filter((above) => above.level < level), { text, level }];
    // A heading with nothing under it would otherwise be in no chunk.
    const bare = i === blocks.length - 1 || (blocks[i + 1]?.level ?? 7) <= level;
    sections.push({ heading: path.map((above) => above.text).join(" > "), parts: bare ? [text] : [] });
  }
  return sections.flatMap(({ heading, parts }) =>
    group(parts, 0, largest)
      .map((text) => ({ heading, text: text.trim() }))
      .filter(({ text }) => text !== ""),
  );
}

const tableHeader = /^[^\n]{1,250}\n(?=[^\n]*\|)[ |:]*-[ |:-]{2,250}\n/;

/** A long table in parts that each have its header, since a row says little without it. Any other block stays whole. */
function tableParts(text: string): string[] {
  const header = Buffer.byteLength(text) > largest ? tableHeader.exec(text)?.[0] : undefined;
  const room = largest - Buffer.byteLength(`${header}\n\n`);
  if (!header || room < 2 * smallest) return [text];
  return cutUp(text.slice(header.length), 0, room).map((rows) => header + rows.trimEnd());
}

/**
 * Joins parts into chunks. The cuts are chosen by the hash of the text beside them rather than by
 * counting from the start, so an edit moves only the cuts near it, and the other chunks keep their vectors.
 */
function group(parts: string[], depth: number, room: number): string[] {
  const hashes = parts.map(hashText);
  const offsets = [0];
  for (const part of parts) offsets.push((offsets.at(-1) as number) + Buffer.byteLength(part));
  const size = (from: number, to: number) => (offsets[to] as number) - (offsets[from] as number);

  function bestCut(from: number, to: number): number {
    const middle = (from + to) >> 1;
    let best: number | undefined;
    for (let cut = from + 1; cut < to; cut++) {
      if (size(from, cut) < smallest || size(cut, to) < smallest) continue;
      const lead = best === undefined ? 1 : (hashes[best] as number) - (hashes[cut] as number);
      if (lead > 0 || (lead === 0 && cut <= middle)) best = cut;
    }
    return best ?? middle;
  }

  const chunks: string[][] = [];
  const ranges: [number, number][] = [[0, parts.length]];
  for (let range = ranges.pop(); range; range = ranges.pop()) {
    const [from, to] = range;
    if (size(from, to) <= room) chunks.push([parts.slice(from, to).join("")]);
    else if (to - from === 1) chunks.push(cutUp(parts[from] as string, depth, room));
    else {
      const cut = bestCut(from, to);
      ranges.push([cut, to], [from, cut]);
    }
  }
  return chunks.flat();
}

function cutUp(text: string, depth: number, room: number): string[] {
  const cut = finerCuts[depth];
  return cut ? group(text.split(cut), depth + 1, room) : (text.match(/[\s\S]{1,250}/gu) ?? []);
}
