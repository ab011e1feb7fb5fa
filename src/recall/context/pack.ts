import { contextTag } from "../../core/recalled.ts";
import { countTokens } from "../../core/tokens.ts";
import { wordsPattern } from "../text/analyse.ts";
import { excerpt, mostCharactersPerToken } from "./excerpt.ts";
import { type Context, type Line, oneLine, renderLine, type Section, sectionNames, type Wording } from "./lines.ts";

/** What could be shown, best first; recent turns newest first. `known` facts and `turns` are both shown as relevant. */
export type Queues = Record<Exclude<Section, "relevant"> | "known" | "turns", Line[]>;

export interface PackOptions extends Wording {
  query: string;
  maxTokens: number;
  /** The part of the budget that the latest turns get before relevant ones fill the rest. */
  recentShare: number;
}

/** Queues take turns at a budget. In each turn a queue may grow to a share of it, so that none starves the others. */
type Turns = [keyof Queues, share: number][];

const standingShare = 0.4;
const standingTurns: Turns = [
  ["standing", 0.6],
  ["profile", 0.99],
  ["standing", 0.99],
];
const recalledTurns = (recentShare: number): Turns => [
  ["entities", 0.2],
  ["procedures", 0.35],
  ["known", 0.3],
  ["standing", 0.25],
  ["profile", 0.25],
  ["turns", 0.25],
  ["documents", 0.4],
  ["recent", recentShare],
  ["standing", 1],
  ["profile", 1],
  ["known", 1],
  ["procedures", 1],
  ["facts", 1],
  ["documents", 1],
  ["turns", 1],
  ["entities", 1],
  ["recent", 1],
];

/** An excerpt shorter than this says too little. */
const leastExcerpt = 16;
/** Under this budget, the opening lines would take the place of what they introduce. */
const leastForOpening = 100;
const shortLine = 38;
/** How many of a queue's lines may be long. */
const leaders = 3;

interface Placed {
  section: Section;
  line: Line;
  text: string;
  cost: number;
  brief: boolean;
}

/** Returns the lines that were shown too. */
export function pack(queues: Queues, options: PackOptions): { context: Context; shown: Line[] } {
  const { maxTokens, headings, today } = options;
  const opens = maxTokens >= leastForOpening;
  const preamble = opens && headings.preamble ? `${oneLine(headings.preamble)}\n` : "";
  // The preamble says that what follows is no instruction, so the user's rules stand above it.
  const first = new Block(Math.floor(maxTokens * standingShare), options, "", { profile: preamble });
  const standing = first.fill(queues, standingTurns);

  const weekday = headings.weekdays.split(" ")[new Date(today).getUTCDay()] ?? "";
  const date = opens && headings.today ? `${oneLine(`${headings.today} ${weekday} ${today}`)}.\n` : "";
  const left = maxTokens - (standing.tokens && standing.tokens + 1);
  const second = new Block(left, options, preamble + date, {}, standing.placed);
  const recalled = second.fill(queues, recalledTurns(options.recentShare));

  const placed = [...standing.placed, ...recalled.placed];
  const items = placed.map(({ section, line: { item }, text }) => ({
    section,
    ...item,
    ...(text !== item.text && { text, shortened: true as const }),
  }));
  const text = [standing.text, recalled.text].filter(Boolean).join("\n");
  const tokens = standing.text && recalled.text ? countTokens(text) : standing.tokens + recalled.tokens;
  return {
    context: { text, standing: standing.text, recalled: recalled.text, items, tokens },
    shown: placed.map(({ line }) => line),
  };
}

/** One tagged block, and the lines chosen for it. */
class Block {
  readonly #maxTokens: number;
  readonly #options: PackOptions;
  readonly #opening: string;
  readonly #before: Partial<Record<Section, string>>;
  readonly #budget: number;
  readonly #pattern: RegExp | undefined;
  readonly #placed: Placed[] = [];
  readonly #keys: Set<string>;
  readonly #used = new Map<keyof Queues, number>();
  readonly #counts = new Map<string, number>();
  #left: number;

  /** `before` goes above a section's heading. What is `elsewhere` is not shown again. */
  constructor(
    maxTokens: number,
    options: PackOptions,
    opening: string,
    before: Partial<Record<Section, string>>,
    elsewhere: Placed[] = [],
  ) {
    this.#maxTokens = maxTokens;
    this.#options = options;
    this.#opening = opening;
    this.#before = before;
    this.#keys = new Set(elsewhere.map(({ line }) => line.key));
    this.#pattern = wordsPattern(options.query);
    this.#budget = maxTokens - countTokens(this.#render([]));
    this.#left = this.#budget;
  }

  fill(queues: Queues, turns: Turns): { text: string; tokens: number; placed: Placed[] } {
    const lines = Object.values(queues).reduce((sum, queue) => sum + queue.length, 0);
    const longest = Math.max(60, Math.floor(this.#budget / Math.min(lines, 8)));
    for (const [name, share] of turns) {
      const waits = share < 1 && queues.facts.length > 0;
      this.#take(name, waits ? queues[name].filter(({ weak }) => !weak) : queues[name], share, longest);
    }
    for (const each of this.#placed) this.#lengthen(each, Math.max(longest, Math.floor(this.#budget / 4)));

    // Tokens can merge across lines, so only the whole text's count is certain.
    while (this.#placed.length > 0) {
      const placed = inReadingOrder(this.#placed, queues.recent);
      const text = this.#render(placed);
      const tokens = countTokens(text);
      if (tokens <= this.#maxTokens) return { text, tokens, placed };
      for (let over = tokens - this.#maxTokens; over > 0; ) over -= this.#placed.pop()?.cost ?? over;
    }
    return { text: "", tokens: 0, placed: [] };
  }

  #take(name: keyof Queues, queue: Line[], share: number, longest: number): void {
    const section = name === "known" || name === "turns" ? "relevant" : name;
    // A wrong step, half a rule or half a value misleads, so these are cut only when nothing else will do.
    const whole = name === "procedures" || name === "profile" || name === "standing";
    let misses = 0;
    for (const [place, line] of queue.entries()) {
      if (this.#keys.has(line.key)) continue;
      const heading = this.#placed.some((each) => each.section === section) ? 0 : this.#count(this.#heading(section));
      const room = Math.min(this.#left, Math.floor(this.#budget * share) - (this.#used.get(name) ?? 0)) - heading;
      const brief = room > leastExcerpt ? line.brief?.() : undefined;
      const isShort = name === "recent" ? share < 0.2 : name === "turns" && place >= leaders;
      const short =
        name === "recent" || line.byMeaning ? shortLine : Math.max(shortLine, Math.floor(this.#budget / 18));
      const most = whole ? room : isShort ? short : longest;
      const mayCut = whole ? share === 1 : most < room - 15 || (share === 1 && heading > 0);
      const fitted = room > 3 ? this.#fit(line, brief, room, most, mayCut, whole || name === "recent") : undefined;
      if (!fitted) {
        // History with a hole in it misleads, and a better hit must not lose its place to worse ones.
        if (name === "recent" || (!whole && (share < 1 || ++misses > 3))) break;
        continue;
      }
      this.#placed.push({ section, line, ...fitted });
      this.#keys.add(line.key);
      this.#used.set(name, (this.#used.get(name) ?? 0) + heading + fitted.cost);
      this.#left -= heading + fitted.cost;
    }
  }

  /** The line's text, or else an excerpt. The text takes at most `most` tokens, and the whole line at most `room`. */
  #fit(line: Line, brief: string | undefined, room: number, most: number, mayCut: boolean, fromStart = false) {
    const follows = brief !== undefined && this.#placed.some((each) => each.brief && each.line.label === line.label);
    const label = follows ? 2 : this.#count(renderLine(line.label, ""));
    let allowed = Math.min(most, room - label);
    let text = brief ?? line.item.text;
    const costOf = (text: string) => countTokens(renderLine("", text)) - 1;
    let cost = text.length > allowed * mostCharactersPerToken ? Number.POSITIVE_INFINITY : costOf(text);
    if (cost > allowed) {
      if (!mayCut || allowed < leastExcerpt) return undefined;
      // A fence costs a few tokens too.
      allowed -= text.includes("\n") ? 6 : 1;
      text = excerpt(text, allowed, fromStart ? undefined : this.#pattern, brief ? 0 : line.focus);
      cost = costOf(text);
    }
    return text && label + cost <= room ? { text, cost: label + cost, brief: brief !== undefined } : undefined;
  }

  /** Spends what is left on more of a line that was cut. */
  #lengthen(each: Placed, most: number): void {
    if (each.text === each.line.item.text || this.#left < 2 * leastExcerpt) return;
    const longer = this.#fit(each.line, undefined, this.#left + each.cost, most, !each.brief);
    if (!longer || longer.cost <= each.cost) return;
    this.#left -= longer.cost - each.cost;
    Object.assign(each, longer);
  }

  #count(text: string): number {
    const tokens = this.#counts.get(text) ?? countTokens(text);
    this.#counts.set(text, tokens);
    return tokens;
  }

  #heading(section: Section): string {
    const words = this.#options.headings[section];
    return (this.#before[section] ?? "") + (words ? `## ${oneLine(words)}\n` : "");
  }

  #render(placed: Placed[]): string {
    const lines = placed.map(({ section, line, text, brief }, i) => {
      const before = placed[i - 1];
      if (section !== before?.section) return this.#heading(section) + renderLine(line.label, text);
      // A day's statements stand under one date, which costs as much as half of each.
      return brief && before.line.label === line.label ? `  - ${oneLine(text)}\n` : renderLine(line.label, text);
    });
    return `<${contextTag}>\n${this.#opening}${lines.join("")}</${contextTag}>`;
  }
}

/** A relevant turn that is also among the latest is shown with the recent ones, when those are shown. */
function inReadingOrder(placed: Placed[], recent: Line[]): Placed[] {
  const shown = new Set(placed.map(({ line }) => line.key));
  const hole = recent.findIndex(({ key }) => !shown.has(key));
  const history = placed.some(({ section }) => section === "recent")
    ? recent.slice(0, hole < 0 ? undefined : hole)
    : [];
  const moved = placed.map((each) =>
    history.some(({ key }) => key === each.line.key) ? { ...each, section: "recent" as const } : each,
  );
  const unordered = [Number.MIN_SAFE_INTEGER, 0] as const;
  return moved.sort((a, b) => {
    const [first, second] = [a.line.order ?? unordered, b.line.order ?? unordered];
    const bySection = sectionNames.indexOf(a.section) - sectionNames.indexOf(b.section);
    return bySection || first[0] - second[0] || first[1] - second[1];
  });
}
