import { foldAccents } from "../../core/text.ts";
import type { Lexicon } from "./lexicon.ts";
import type { Token } from "./stance.ts";

/** "1,200" and "1.200" are 1200, and "1,5" is 1.5. */
export function plainDigits(form: string): string {
  return form.replace(/[.,](?=\d{3}(\D|$))/g, "").replace(",", ".");
}

/** The number that starts at a word, and how many words it takes: "thirty-two", "4.5k", "dua ratus ribu". */
export function numberAt(
  sentence: Token[],
  first: number,
  language: Lexicon,
): { value: number; words: number } | undefined {
  const { numbers, tens, multiples } = language;
  const termOf = (form = "") => (numbers.includes(form) ? numbers.indexOf(form) : tens.get(form));
  const [, digits, suffix] = /^(\d+(?:\.\d+)?)([a-z]*)$/.exec(plainDigits(sentence[first]?.form ?? "")) ?? [];
  if (digits && suffix) {
    const multiple = multiples.get(suffix);
    return multiple ? { value: rounded(Number(digits) * multiple), words: 1 } : undefined;
  }

  let thousands = 0;
  let group = Number(digits ?? 0);
  let last = group;
  // A term must be smaller than this to belong to the number: "twenty two" is one number, and "ten thirty" is two.
  let room = digits ? 0 : Infinity;
  let words = digits ? 1 : 0;
  for (let at = first + words; at < sentence.length; at++) {
    const { form = "", gap = "" } = sentence[at] ?? {};
    if (at > first && !/^[ -]?$/.test(gap)) break;
    const term = termOf(form);
    // French counts eighty as four twenties.
    const multiple = /^vingts?$/.test(form) && last === 4 ? 20 : multiples.get(form);
    if (multiple && words > 0 && (form !== "k" || gap === "")) {
      if (multiple >= 1000) [thousands, group] = [thousands + (group || 1) * multiple, 0];
      else group += last * (multiple - 1);
      [last, room] = [0, digits ? 0 : multiple];
    } else if (form === "belas" && last > 0) {
      [group, last, room] = [group + 10, 0, 0];
    } else if (term !== undefined && term < room) {
      if (term >= 1000) thousands += term;
      else group += term;
      [last, room] = [term, roomAfter(form, term)];
    } else if (words > 0 && at === first + words && ((form === "and" && room >= 100) || form === "et")) {
      continue;
    } else break;
    words = at - first + 1;
  }
  return words > 0 ? { value: rounded(thousands + group), words } : undefined;
}

function roomAfter(form: string, term: number): number {
  if (form === "soixante") return 20;
  if (term >= 100) return term;
  return term >= 20 || form === "dix" ? 10 : 0;
}

/** 1.1 times 1,000 is not 1,100 in floating point. */
const rounded = (value: number) => Number(value.toPrecision(15));

/** Two to ten in languages that have no lexicon, and other English words for them. Those that are also everyday English words are left out. */
const counting = [
  "twice|both|couple|pair|second third fourth fifth sixth seventh eighth ninth tenth - dozen",
  "zwei drei vier fünf sechs sieben acht neun zehn",
  "twee drie vier vijf zes zeven acht negen tien",
  "två tre fyra fem - sju åtta nio tio",
  "dos tres cuatro cinco seis siete ocho nueve diez",
  "dois|duas três quatro cinco seis sete oito nove dez",
  "- tre quattro cinque sei sette otto nove dieci",
  "dwa|dwie|dwoje trzy|troje cztery pięć sześć siedem osiem dziewięć dziesięć",
  "два|две|двое|дві три|трое четыре|чотири пять шесть|шість семь|сім восемь|вісім девять десять",
  "kaksi kolme neljä viisi kuusi seitsemän kahdeksan yhdeksän kymmenen",
  "iki üç dört - altı yedi sekiz dokuz -",
  "二|两|兩 三 四 五 六 七 八 九 十",
];

export const numberWords = new Map(
  counting.flatMap((line) =>
    line.split(" ").flatMap((words, index) => words.split("|").map((word) => [foldAccents(word), String(index + 2)])),
  ) as [string, string][],
);
