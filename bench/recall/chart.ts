import { mem0Name } from "../peers/mem0.ts";

type Results = Record<string, Record<string, Record<string, number>>>;

const series = [
  { name: "Ingat, SQLite", label: "Ingat", colour: "#0b6e6e" },
  { name: mem0Name, label: mem0Name, colour: "#d98a2b" },
];
const panels = [
  { set: "prefeval", measure: "in 1,000 tokens", title: "Everyday requests (PrefEval), in 1,000 tokens" },
  { set: "beam", measure: "in 1,000 tokens", title: "Long chats (BEAM), in 1,000 tokens" },
  { set: "temporal", measure: "time", title: "Questions about a time, in the top 10" },
  { set: "temporal", measure: "follow-up", title: "Follow-up questions, in the top 10" },
];
const pixelsPerPoint = 2;

/** Four panels of bars, each from 0 to 100 percent. */
export function chart(results: Results): string {
  const shapes = panels.flatMap(({ set, measure, title }, panel) => {
    const [x, y] = [16 + (panel % 2) * 376, 28 + Math.floor(panel / 2) * 88];
    const bars = series.flatMap(({ name, label, colour }, row) => {
      const value = results[set]?.[name]?.[measure];
      if (value === undefined) return [];
      const [left, top, width] = [x + 128, y + 12 + row * 22, value * pixelsPerPoint];
      return [
        `<text x="${x}" y="${top + 12}">${label}</text>`,
        `<rect x="${left}" y="${top}" width="${100 * pixelsPerPoint}" height="16" fill="#f0f1f3"/>`,
        `<rect x="${left}" y="${top}" width="${width}" height="16" fill="${colour}"/>`,
        `<text x="${left + width + 4}" y="${top + 12}">${value.toFixed(1)}</text>`,
      ];
    });
    return [`<text x="${x}" y="${y}" font-size="14" font-weight="bold">${title}</text>`, ...bars];
  });
  return [
    '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 752 188" font-family="sans-serif" font-size="12" fill="#1f2328">',
    "<title>Share of the evidence that each system finds, in percent</title>",
    '<rect width="752" height="188" fill="#fff"/>',
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
