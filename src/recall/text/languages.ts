import { stemmer as stemEnglish } from "@orama/stemmers/english";
import { stemmer as stemFrench } from "@orama/stemmers/french";
import { stemmer as stemIndonesian } from "@orama/stemmers/indonesian";

export interface Language {
  code: string;
  /** Function words only. Published lists also drop words like "work" and "father", which people do ask about. */
  stopWords: ReadonlySet<string>;
  stem(word: string): string;
  months: string[];
  /** Pronouns for the speaker and for the listener, and words that place something in time. */
  self: ReadonlySet<string>;
  listener: ReadonlySet<string>;
  times: ReadonlySet<string>;
}

const list = (words: string) => words.trim().split(/\s+/);
const set = (words: string) => new Set(list(words));

const english: Language = {
  code: "en",
  stopWords:
    set(`a about after again all also am an and any are aren as at be because been before being both but by can could
      couldn d did didn do does doesn doing don down during each for from had hadn has hasn have haven having he her
      here hers herself him himself his how i if in into is isn it its itself just ll m me more most my myself no nor
      not of off on once only or other our ours out over re s she should shouldn so some such t than that the their
      theirs them themselves then there these they this those through to too under until up us ve very was wasn we were
      weren what when where which while who whom whose why will with would wouldn you your yours yourself`),
  stem: stemEnglish,
  months: list("january february march april may june july august september october november december"),
  self: set("i me my we our"),
  listener: set("you your"),
  times: set(`yesterday today tonight tomorrow ago last next recently week weeks weekend month months year years
    monday tuesday wednesday thursday friday saturday sunday`),
};

const french: Language = {
  code: "fr",
  stopWords:
    set(`à a ai as au aux avais avait avec avez avoir avons c ça ce cela ces cet cette chez combien comme comment d dans
      de des donc dont du elle elles en es est et étais était étaient êtes être eu eux il ils j je l la laquelle le
      lequel les leur leurs lui m ma mais me mes moi mon n ne ni nos notre nous on ont ou où par pas plus pour pourquoi
      qu quand que quel quelle quelles quels qui quoi s sa se ses si sommes son sont suis sur t ta te tes toi ton très
      tu un une vos votre vous y`),
  stem: stemFrench,
  months: list("janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
  self: set("je j me m moi mon ma mes nous notre nos"),
  listener: set("tu te toi ton ta tes vous votre vos"),
  times: set(`hier aujourd demain dernier dernière prochain prochaine récemment semaine semaines mois an ans année
    lundi mardi mercredi jeudi vendredi samedi dimanche`),
};

const indonesian: Language = {
  code: "id",
  stopWords:
    set(`ada adalah agar akan aku anda apa apakah atau bagaimana bagaimanakah bagi bahwa belum berapa berapakah bisa
      dalam dan dapat dari deh dengan di dia dimana dimanakah dong gak ia ialah ini itu jika juga kah kalau kami kamu
      kapan kapankah karena ke kenapa kepada kita kok lagi lah mana manakah masih mengapa mereka merupakan nggak nih nya
      oleh pada para pun saat saja sangat saya sebagai sebuah sedang seorang serta siapa siapakah sih suatu sudah
      tapi telah tentang tersebut tetapi tidak udah untuk ya yaitu yang yg`),
  stem: stemIndonesian,
  months: list("januari februari maret april mei juni juli agustus september oktober november desember"),
  self: set("aku saya gue gw kami kita"),
  listener: set("kamu anda kau lo kalian"),
  times: set(`kemarin tadi besok lusa nanti lalu barusan minggu pekan bulan tahun
    senin selasa rabu kamis jumat sabtu`),
};

export const languages: readonly Language[] = [english, french, indonesian];

/** The language with the most function words in the text; English when none has any. */
export function languageOf(words: readonly string[]): Language {
  let best = english;
  let most = 0;
  for (const language of languages) {
    let count = 0;
    for (const word of words) if (language.stopWords.has(word)) count++;
    if (count > most) [best, most] = [language, count];
  }
  return best;
}
