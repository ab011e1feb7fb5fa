import { stemmer as stemEnglish } from "@orama/stemmers/english";
import { stemmer as stemFrench } from "@orama/stemmers/french";
import { stemmer as stemIndonesian } from "@orama/stemmers/indonesian";

export interface Language {
  code: string;
  /** Function words only. Published lists also drop words like "work" and "father", which people do ask about. */
  stopWords: ReadonlySet<string>;
  stem(word: string): string;
  months: string[];
}

const list = (words: string) => words.trim().split(/\s+/);

const english: Language = {
  code: "en",
  stopWords: new Set(
    list(`a about after again all also am an and any are aren as at be because been before being both but by can could
      couldn d did didn do does doesn doing don down during each for from had hadn has hasn have haven having he her
      here hers herself him himself his how i if in into is isn it its itself just ll m me more most my myself no nor
      not of off on once only or other our ours out over re s she should shouldn so some such t than that the their
      theirs them themselves then there these they this those through to too under until up us ve very was wasn we were
      weren what when where which while who whom whose why will with would wouldn you your yours yourself`),
  ),
  stem: stemEnglish,
  months: list("january february march april may june july august september october november december"),
};

const french: Language = {
  code: "fr",
  stopWords: new Set(
    list(`à a ai as au aux avais avait avec avez avoir avons c ça ce cela ces cet cette chez combien comme comment d dans
      de des donc dont du elle elles en es est et étais était étaient êtes être eu eux il ils j je l la laquelle le
      lequel les leur leurs lui m ma mais me mes moi mon n ne ni nos notre nous on ont ou où par pas plus pour pourquoi
      qu quand que quel quelle quelles quels qui quoi s sa se ses si sommes son sont suis sur t ta te tes toi ton très
      tu un une vos votre vous y`),
  ),
  stem: stemFrench,
  months: list("janvier février mars avril mai juin juillet août septembre octobre novembre décembre"),
};

const indonesian: Language = {
  code: "id",
  stopWords: new Set(
    list(`ada adalah agar akan aku anda apa apakah atau bagaimana bagaimanakah bagi bahwa belum berapa berapakah bisa
      dalam dan dapat dari deh dengan di dia dimana dimanakah dong gak ia ialah ini itu jika juga kah kalau kami kamu
      kapan kapankah karena ke kenapa kepada kita kok lagi lah mana manakah masih mengapa mereka merupakan nggak nih nya
      oleh pada para pun saat saja sangat saya sebagai sebuah sedang seorang serta siapa siapakah sih suatu sudah
      tapi telah tentang tersebut tetapi tidak udah untuk ya yaitu yang yg`),
  ),
  stem: stemIndonesian,
  months: list("januari februari maret april mei juni juli agustus september oktober november desember"),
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
