import { stemmer as arabic } from "@orama/stemmers/arabic";
import { stemmer as bulgarian } from "@orama/stemmers/bulgarian";
import { stemmer as danish } from "@orama/stemmers/danish";
import { stemmer as dutch } from "@orama/stemmers/dutch";
import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as finnish } from "@orama/stemmers/finnish";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as german } from "@orama/stemmers/german";
import { stemmer as greek } from "@orama/stemmers/greek";
import { stemmer as hungarian } from "@orama/stemmers/hungarian";
import { stemmer as hindi } from "@orama/stemmers/indian";
import { stemmer as indonesian } from "@orama/stemmers/indonesian";
import { stemmer as italian } from "@orama/stemmers/italian";
import { stemmer as lithuanian } from "@orama/stemmers/lithuanian";
import { stemmer as nepali } from "@orama/stemmers/nepali";
import { stemmer as norwegian } from "@orama/stemmers/norwegian";
import { stemmer as portuguese } from "@orama/stemmers/portuguese";
import { stemmer as romanian } from "@orama/stemmers/romanian";
import { stemmer as russian } from "@orama/stemmers/russian";
import { stemmer as serbian } from "@orama/stemmers/serbian";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { stemmer as swedish } from "@orama/stemmers/swedish";
import { stemmer as tamil } from "@orama/stemmers/tamil";
import { stemmer as turkish } from "@orama/stemmers/turkish";
import { stemmer as ukrainian } from "@orama/stemmers/ukrainian";
import { functionWords } from "./function-words.ts";

export interface Language {
  code: keyof typeof functionWords;
  /** Matches a word of its script. */
  script: RegExp;
  /** Letters that few other languages of the script use. */
  letters?: RegExp;
  stem(word: string): string;
  /** Words for the speaker. Absent where a verb says it alone, as in Spanish. */
  self?: ReadonlySet<string>;
  listener?: ReadonlySet<string>;
  /** Words that place something in time. */
  times?: ReadonlySet<string>;
  months?: string[];
}

const list = (words: string) => words.trim().split(/\s+/);
const set = (words: string) => new Set(list(words));
const unstemmed = (word: string) => word;
/** For languages with long chains of endings or no stemmer, a word's first letters match its forms well. */
const start = (word: string) => word.slice(0, 5).replace(/(?<=...)[aeiouyı]+$/, "");

const latin = /^\p{sc=Latin}+$/u;
const cyrillic = /^\p{sc=Cyrillic}+$/u;
const devanagari = /^\p{sc=Devanagari}+$/u;

/** Records hold a language's place in this list, so new ones go at the end. The first of each script is its default. */
export const languages: readonly Language[] = [
  {
    code: "en",
    script: latin,
    stem: english,
    self: set("i me my we our"),
    listener: set("you your"),
    times: set(`yesterday today tonight tomorrow ago last next recently week weeks weekend month months year years
      monday tuesday wednesday thursday friday saturday sunday`),
    months: list("january february march april may june july august september october november december"),
  },
  {
    code: "fr",
    script: latin,
    stem: french,
    self: set("je j me m moi mon ma mes nous notre nos"),
    listener: set("tu te toi ton ta tes vous votre vos"),
    times: set(`hier aujourd demain dernier dernière prochain prochaine récemment semaine semaines mois an ans année
      lundi mardi mercredi jeudi vendredi samedi dimanche`),
    months: list("janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
  },
  {
    code: "id",
    script: latin,
    stem: indonesian,
    self: set("aku saya gue gw kami kita"),
    listener: set("kamu anda kau lo kalian"),
    times: set(`kemarin tadi besok lusa nanti lalu barusan minggu pekan bulan tahun
      senin selasa rabu kamis jumat sabtu`),
    months: list("januari februari maret april mei juni juli agustus september oktober november desember"),
  },
  { code: "es", script: latin, letters: /[ñ¿¡]/, stem: spanish },
  {
    code: "de",
    script: latin,
    letters: /[ßäöü]/,
    stem: german,
    self: set("ich mich mir mein meine meinen meinem meiner wir uns unser unsere unseren"),
  },
  { code: "pt", script: latin, letters: /[ãõ]/, stem: (word) => portuguese(word.replace(/oes$/, "ao")) },
  { code: "it", script: latin, letters: /[òì]/, stem: italian },
  { code: "nl", script: latin, stem: dutch, self: set("ik me mij mijn we wij ons onze") },
  {
    code: "sv",
    script: latin,
    letters: /[åäö]/,
    stem: swedish,
    self: set("jag mig min mitt mina vi oss vår vårt våra"),
  },
  { code: "da", script: latin, letters: /[åæø]/, stem: danish, self: set("jeg mig min mit mine vi os vores") },
  {
    code: "nb",
    script: latin,
    letters: /[åæø]/,
    stem: norwegian,
    self: set("jeg meg min mitt mine vi oss vår vårt våre"),
  },
  { code: "fi", script: latin, letters: /[äö]/, stem: (word) => start(finnish(word)) },
  { code: "tr", script: latin, letters: /[ığş]/, stem: (word) => start(turkish(word)) },
  { code: "hu", script: latin, letters: /[őű]/, stem: (word) => start(hungarian(word)) },
  { code: "ro", script: latin, letters: /[ășț]/, stem: romanian },
  { code: "pl", script: latin, letters: /[łśżźńąę]/, stem: start },
  { code: "cs", script: latin, letters: /[řěů]/, stem: start },
  { code: "lt", script: latin, letters: /[ėįųū]/, stem: lithuanian },
  { code: "hr", script: latin, letters: /[ćđ]/, stem: serbian },
  { code: "ru", script: cyrillic, letters: /[ыэё]/, stem: russian },
  { code: "uk", script: cyrillic, letters: /[іїєґ]/, stem: ukrainian },
  { code: "bg", script: cyrillic, letters: /ъ(?![еёюя])/, stem: bulgarian },
  { code: "sr", script: cyrillic, letters: /[јљњћђџ]/, stem: serbian },
  { code: "el", script: /^\p{sc=Greek}+$/u, stem: greek },
  { code: "ar", script: /^\p{scx=Arabic}+$/u, stem: arabic },
  { code: "hi", script: devanagari, stem: hindi },
  { code: "ne", script: devanagari, stem: nepali },
  { code: "ta", script: /^\p{sc=Tamil}+$/u, stem: tamil },
  { code: "zh", script: /^\p{sc=Han}+$/u, stem: unstemmed },
  { code: "ja", script: /^[\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Han}ー]+$/u, stem: unstemmed },
  { code: "ko", script: /^\p{sc=Hangul}+$/u, stem: unstemmed },
  { code: "und", script: /^[^\p{sc=Latin}\p{N}\p{S}]+$/u, stem: unstemmed },
];

const [defaultLanguage] = languages as [Language];

/** For each function word, a bit for each language that has it. */
const speakers = new Map<string, number>();
for (const [i, { code }] of languages.entries()) {
  for (const word of list(functionWords[code])) speakers.set(word, (speakers.get(word) ?? 0) | (1 << i));
}

/** The commonest language of a word's script. */
export function usualLanguage(word: string): Language {
  return /^[\0-\x7f]/.test(word)
    ? defaultLanguage
    : (languages.find(({ script }) => script.test(word)) ?? defaultLanguage);
}

export interface Detected {
  language: Language;
  /** False while the language rests on one word, which may be a name. No word then counts as a function word. */
  sure: boolean;
  isFunctionWord(word: string): boolean;
}

/** The language with the most function words and telling letters in the text, else the usual one of its script. */
export function detectLanguage(words: readonly string[]): Detected {
  const votes = new Float32Array(languages.length);
  for (const [at, word] of words.entries()) {
    for (let bits = speakers.get(word) ?? 0; bits !== 0; bits &= bits - 1) {
      const i = 31 - Math.clz32(bits & -bits);
      votes[i] = (votes[i] as number) + 1;
    }
    if (at > 200 || !/[^\0-\x7f]/.test(word)) continue;
    const usual = usualLanguage(word);
    for (const [i, language] of languages.entries()) {
      const hint = (language.letters?.test(word) ? 0.4 : 0) + (language === usual && i > 0 ? 0.3 : 0);
      votes[i] = (votes[i] as number) + hint;
    }
  }
  const most = Math.max(...votes);
  const place = votes.indexOf(most);
  const language = languages[place] as Language;
  const sure = most > 1 || language.script !== latin || language.months !== undefined;
  return { language, sure, isFunctionWord: (word) => sure && ((speakers.get(word) ?? 0) & (1 << place)) !== 0 };
}
