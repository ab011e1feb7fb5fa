import { contextTag } from "../../core/recalled.ts";
import { countTokens } from "../../core/tokens.ts";
import { excerpt, fitsIn } from "./excerpt.ts";
import type { Headings } from "./headings.ts";
import { type Context, inert, type Line, type Section, sectionNames } from "./lines.ts";

export interface PackOptions {
  query: string;
  maxTokens: number;
  headings: Headings;
}

/** Sections take turns at the budget. Each may first use only its share, so that none starves the others. */
const turns: [Section, share: number][] = [
  ["profile", 0.5],
  ["entities", 0.2],
  ["procedures", 0.35],
  ["relevant", 0.35],
  ["documents", 0.4],
  ["recent", 0.25],
  ["profile", 1],
  ["relevant", 1],
  ["documents", 1],
  ["entities", 1],
  ["procedures", 1],
  ["recent", 1],
];

/** An excerpt shorter than this says too little. */
const leastExcerpt = 16;
/** Under this budget, the preamble would take the place of what it introduces. */
const leastForPreamble = 80;

interface Placed {
  section: Section;
  line: Line;
  text: string;
}

/** Each section's lines come best first; recent ones newest first. Returns the lines that were shown too. */
export function pack(sections: Record<Section, Line[]>, options: PackOptions): { context: Context; shown: Line[] } {
  const none = { profile: [], entities: [], procedures: [], documents: [], relevant: [], recent: [] };
  const first = packBlock({ ...none, profile: sections.profile }, { ...options, maxTokens: options.maxTokens / 2 });
  const maxTokens = options.maxTokens - (first.context.tokens && first.context.tokens + 1);
  const second = packBlock({ ...sections, profile: [] }, { ...options, maxTokens });
  const [standing, recalled] = [first.context.text, second.context.text];
  const text = [standing, recalled].filter(Boolean).join("\n");
  const items = [...first.context.items, ...second.context.items];
  return { context: { text, standing, recalled, items, tokens: countTokens(text) }, shown: second.shown };
}

function packBlock(sections: Record<Section, Line[]>, options: PackOptions) {
  const placed = choose(sections, options);
  for (; placed.length > 0; placed.pop()) {
    const ordered = inReadingOrder(placed, sections);
    const text = render(ordered, options);
    const tokens = countTokens(text);
    // Tokens can merge across lines, so only the whole text's count is certain.
    if (tokens > options.maxTokens) continue;
    const items = ordered.map(({ section, line: { item }, text }) => ({
      section,
      ...item,
      ...(text !== item.text && { text, shortened: true as const }),
    }));
    return { context: { text, items, tokens }, shown: placed.map(({ line }) => line) };
  }
  return { context: { text: "", items: [], tokens: 0 }, shown: [] };
}

function choose(sections: Record<Section, Line[]>, options: PackOptions): Placed[] {
  const budget = options.maxTokens - countTokens(render([], options));
  const lines = sectionNames.reduce((sum, section) => sum + sections[section].length, 0);
  const longest = Math.max(60, Math.floor(budget / Math.min(lines, 4)));
  const placed = new Map<string, Placed>();
  const used = new Map<Section, number>();
  let left = budget;

  for (const [section, share] of turns) {
    for (const line of sections[section]) {
      if (placed.has(line.key)) continue;
      const heading = used.has(section) ? 0 : countTokens(headingOf(section, options.headings));
      const room = Math.min(left, Math.floor(budget * share) - (used.get(section) ?? 0)) - heading;
      const forText = room - countTokens(lineOf(line.label, "")) - 1;
      // A wrong step or half a value misleads, so these are cut only when nothing else will do.
      const whole = section === "procedures" || section === "profile";
      const allowed = whole ? forText : Math.min(forText, longest);
      const mayCut = allowed >= leastExcerpt && (allowed === longest || (share === 1 && (whole || heading > 0)));
      let text = line.item.text;
      if (!fitsIn(text, allowed)) text = mayCut ? excerpt(text, allowed, whole ? "" : options.query, line.focus) : "";
      if (text === "") {
        // History with a hole in it misleads, and a better hit must not lose its place to worse ones.
        if (section === "recent" || (!whole && share < 1)) break;
        continue;
      }
      const cost = heading + countTokens(lineOf(line.label, text));
      placed.set(line.key, { section, line, text });
      used.set(section, (used.get(section) ?? 0) + cost);
      left -= cost;
    }
  }
  return [...placed.values()];
}

/** A relevant turn that is also among the latest is shown with the recent ones, when those are shown. */
function inReadingOrder(placed: Placed[], sections: Record<Section, Line[]>): Placed[] {
  const shown = new Set(placed.map(({ line }) => line.key));
  const hole = sections.recent.findIndex(({ key }) => !shown.has(key));
  const history = placed.some(({ section }) => section === "recent")
    ? sections.recent.slice(0, hole < 0 ? undefined : hole)
    : [];
  const moved = placed.map((each) => ({
    ...each,
    place: sections[each.section].indexOf(each.line),
    section: history.some(({ key }) => key === each.line.key) ? ("recent" as const) : each.section,
  }));
  const unordered = [Number.MIN_SAFE_INTEGER, 0] as const;
  return moved.sort((a, b) => {
    const [first, second] = [a.line.order ?? unordered, b.line.order ?? unordered];
    const bySection = sectionNames.indexOf(a.section) - sectionNames.indexOf(b.section);
    return bySection || first[0] - second[0] || first[1] - second[1] || a.place - b.place;
  });
}

function render(placed: Placed[], { headings, maxTokens }: PackOptions): string {
  const preamble = headings.preamble && maxTokens >= leastForPreamble ? `${inert(headings.preamble)}\n` : "";
  const lines = placed.map(({ section, line, text }, i) => {
    const heading = section === placed[i - 1]?.section ? "" : headingOf(section, headings);
    return heading + lineOf(line.label, text);
  });
  return `<${contextTag}>\n${preamble}${lines.join("")}</${contextTag}>`;
}

function headingOf(section: Section, headings: Headings): string {
  return headings[section] ? `## ${inert(headings[section])}\n` : "";
}

function lineOf(label: string, text: string): string {
  return `- ${inert(`${label} ${text}`)}\n`;
}
