import { stemmer as english } from "@orama/stemmers/english";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as indonesian } from "@orama/stemmers/indonesian";

/**
 * The closed word classes that grounding reads, in lower case without accents. Search's stop lists
 * will not do: they hold words such as "never" and "bekerja", on which a claim's truth depends.
 */
export interface Lexicon {
  stem(word: string): string;
  /** Words that state nothing alone, so a claim may add them. */
  filler: Set<string>;
  /** The speaker as subject. */
  self: Set<string>;
  /** The speaker as owner or object. */
  mine: Set<string>;
  /** Pronouns for someone else. */
  others: Set<string>;
  /** Nouns for someone else. */
  relations: Set<string>;
  /** After one of these, a person is not the subject. */
  prepositions: Set<string>;
  /** Everyday words of time and courtesy. They tell the language of a short text, and alone they are small talk. */
  chatter: Set<string>;
  /** They begin a new clause. */
  joints: Set<string>;
  /** What follows is wanted or asked for. */
  wishes: Set<string>;
  /** What follows is past or supposed. */
  unreal: RegExp;
  /** What follows a name when the sentence is about that person. */
  predicate: RegExp;
  past: RegExp;
  /** Number words, each at the index of its value. */
  numbers: string[];
  /** The larger words that can begin a number. */
  tens: Map<string, number>;
  /** They multiply the number before them. */
  multiples: Map<string, number>;
  /** How a summary says who said or decided what. */
  reporting: Set<string>;
  /** Each word's stand-in: irregular forms, and the few paraphrases that a claim may use. */
  alike: Map<string, string>;
}

const list = (words: string) => words.trim().split(/\s+/);
const set = (words: string) => new Set(list(words));
const groups = (text: string) =>
  new Map(text.split(",").flatMap((group) => list(group).map((word, _, [first = word]) => [word, first] as const)));
const valued = (values: Record<string, number>) => new Map(Object.entries(values));

const en: Lexicon = {
  stem: english,
  filler: set(`a an the this that these those it its there here is am are was were be been being m s re ve d ll
    do does did has have had having will would can could should shall must of in on at to for from by with as about into
    and or but so also too very really just quite now currently still already then than who whom which what when where
    how why because some any please you your user users named called want wants wanted ask asks asked said says
    use uses using get gets got anymore longer actually hi hello hey thanks thank up out if`),
  self: set("i we im ive user"),
  mine: set("my me mine our us myself"),
  others: set("he she his her him they their"),
  relations: set(`brother sister sibling mother mom mum father dad parent parents son daughter child children kid kids
    wife husband partner spouse girlfriend boyfriend fiance fiancee friend friends colleague coworker boss manager
    neighbor neighbour roommate flatmate cousin uncle aunt nephew niece grandmother grandma grandfather grandpa
    client customer teammate classmate  dog cat`),
  prepositions: set("with to for from of by at and"),
  chatter:
    set(`good morning afternoon evening night day today weather bye goodbye see later ok okay yes yeah sure great nice
    cool fine well lol haha much lot doing going all sorry welcome cheers sounds perfect help everything useful helpful appreciate hope happy glad
    understand know think mean agree need question idea`),
  joints: set("but however although though because so while whereas instead"),
  wishes: set("want wants wanted ask asks asked hope hopes plan plans planning"),
  unreal:
    /\b(if (?=(i|we) (were|was|had|could|ever|get|\w+ed)\b)|wish|used to|pretend|suppose|imagine|former(ly)?|ex|becom(e|ing)|(want|hope|plan|like) to be|i was an?|when i was)\b/g,
  predicate: /^(is an?|works|lives|studies|likes|loves|writes|uses|teaches|speaks)\b/,
  past: /\b(was|were|went|came|had|did|got|met|saw|bought|left|took|began|gave|made|ran|sold|paid|won|lost|wrote|found|broke|flew|ate|quit|born|since|ago|last|back from|spoke|sent|told|spent|fell|drove|felt|became|brought|(?!book|schedul|plann)\w{2,}[^e\W]ed)\b/,
  numbers: list(`zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen
    seventeen eighteen nineteen twenty`),
  tens: valued({
    thirty: 30,
    forty: 40,
    fifty: 50,
    sixty: 60,
    seventy: 70,
    eighty: 80,
    ninety: 90,
    hundred: 100,
    thousand: 1e3,
  }),
  multiples: valued({ hundred: 100, k: 1e3, thousand: 1e3, million: 1e6, billion: 1e9 }),
  reporting: set(`mentioned told explained noted reported shared stated replied answered requested needs needed offered
    suggested proposed recommended advised chose picked decided agreed accepted confirmed declined`),
  alike: groups(`like likes liked love loves loved enjoy enjoys enjoyed prefer prefers favorite favourite fan
    dislike dislikes hate hates stand, live lives living lived moved based reside resides,
    work works working worked job joined employed, own owns owned bought buy, go goes went gone going,
    come came arrived, write wrote written, take took taken, make made, meet met, sell sold, pay paid, leave left quit,
    teach taught, speak spoke, eat ate, run ran, begin began start started, child children kid kids, person people,
    mother mom mum, father dad, allergy allergic allergies, book booked booking reserve reserved reservation`),
};

const fr: Lexicon = {
  stem: french,
  filler: set(`le la les l un une des du de d au aux ce cet cette ces c ca cela est suis sont sommes es etre ete etait
    ai a as avons ont avoir en dans sur pour par avec chez et ou mais donc aussi tres vraiment maintenant actuellement
    desormais deja qui que qu quel quels quelle quelles quoi comment se s y tu vous te t votre ton ta utilisateur
    utilisatrice appelle nomme nommee veux veut voudrais souhaite souhaite demande utilise plus bonjour salut merci
    comme on son sa ses peux pouvez fais fait`),
  self: set("je j nous utilisateur utilisatrice"),
  mine: set("mon ma mes moi me m notre nos"),
  others: set("il elle ils elles lui leur"),
  relations: set(`frere soeur sœur mere maman pere papa parents fils fille enfant enfants femme mari epoux epouse
    conjoint conjointe compagnon compagne copain copine ami amie amis collegue patron voisin voisine coloc colocataire
    cousin cousine oncle tante neveu niece client cliente chien chat`),
  prepositions: set("avec pour chez de a et"),
  chatter: set(`bonsoir bonne bon journee soiree nuit revoir bientot va allez bien oui accord super beaucoup hier demain
    aujourd hui matin soir prochain dernier lundi mardi mercredi jeudi vendredi samedi dimanche`),
  joints: set("mais cependant pourtant car parce donc tandis plutot"),
  wishes: set("veux veut voudrais souhaite aimerais demande espere"),
  unreal:
    /\b(si (?=je?\b)|etais|ancien(ne)?|autrefois|imagine[zr]?|supposons|devenir|(veux|voudrais|aimerais) etre)\b/g,
  predicate: /^(est une?|travaille|habite|vit|etudie|aime|adore|utilise|enseigne|parle)\b/,
  past: /\b(etai[st]|depuis|dernier|derniere|il y a|(ai|a|avons|suis|est) \w{3,}(e|ee|is|u))\b/,
  numbers: list("zero un deux trois quatre cinq six sept huit neuf dix onze douze treize quatorze quinze seize"),
  tens: valued({ vingt: 20, trente: 30, quarante: 40, cinquante: 50, soixante: 60, cent: 100, mille: 1e3 }),
  multiples: valued({
    cent: 100,
    cents: 100,
    k: 1e3,
    mille: 1e3,
    million: 1e6,
    millions: 1e6,
    milliard: 1e9,
    milliards: 1e9,
  }),
  reporting: set(`dit mentionne explique indique precise signale repondu propose suggere recommande conseille choisi
    decide accepte confirme refuse`),
  alike: groups(`aime aimer adore prefere apprecie deteste, habite habiter vis vit demenage reside,
    travaille travailler travail bosse rejoint, vais va aller alle allee, ecris ecrit ecrire, prends prend pris, sais sait, dois doit, viens vient venu,
    mere maman, pere papa, allergie allergique, reserve reserver reservation`),
};

const id: Lexicon = {
  stem: indonesian,
  filler: set(`yang di ke dari pada untuk buat dengan dan atau tapi juga adalah ialah itu ini ada seorang sebuah
    seekor sebagai sudah udah telah sedang lagi akan masih sangat banget sekali sekarang kini saat punya memiliki
    mempunyai bernama pengguna ingin mau minta meminta pakai memakai menggunakan bisa tolong apa bagaimana kamu anda
    ya dong sih nih deh kok lah halo hai terima kasih karena jadi oleh nya baru`),
  self: set("saya aku gue gw kami kita pengguna"),
  mine: set("ku"),
  others: set("dia ia beliau mereka"),
  relations: set(`adik kakak abang saudara ibu mama ayah bapak papa anak istri suami pacar teman sahabat rekan atasan
    bos tetangga sepupu paman om bibi tante keponakan nenek kakek klien pelanggan anjing kucing`),
  prepositions: set("dengan bersama untuk buat ke kepada dari sama dan"),
  chatter: set(`selamat pagi siang sore malam kabar baik makasih banyak sampai jumpa oke iya sip hari besok lusa kemarin
    tadi nanti lalu depan minggu senin selasa rabu kamis jumat sabtu`),
  joints: set("tapi tetapi namun melainkan karena sedangkan sementara"),
  wishes: set("ingin mau pengen minta meminta berharap"),
  unreal: /\b((kalau|jika) (?=saya|aku)|seandainya|andai|misalkan|dulu(?= \w)|mantan|(ingin|mau|pengen) (men)?jadi)\b/g,
  predicate: /^(adalah seorang|seorang|bekerja|tinggal|kuliah|suka|mengajar)\b/,
  past: /\b(sudah|udah|telah|kemarin|lalu|tadi|sejak|lahir)\b/,
  numbers: list("nol satu dua tiga empat lima enam tujuh delapan sembilan sepuluh sebelas"),
  tens: valued({ seratus: 100, seribu: 1e3, sejuta: 1e6 }),
  multiples: valued({ puluh: 10, ratus: 100, k: 1e3, rb: 1e3, ribu: 1e3, jt: 1e6, juta: 1e6, miliar: 1e9 }),
  reporting: set(`mengatakan menyebutkan menjelaskan melaporkan bertanya menanyakan menjawab menawarkan menyarankan
    merekomendasikan memilih memutuskan menyetujui mengonfirmasi menolak`),
  alike: groups(`suka menyukai senang gemar hobi favorit kesukaan benci, tinggal pindah berdomisili menetap,
    kerja bekerja pekerjaan bergabung, ibu mama, ayah bapak papa, pesan memesan pemesanan`),
};

export const lexicons = { en, fr, id };

// The lists below hold for every language at once, since people mix languages within a sentence.

export const negators = set(`not no never neither nor without cannot t dont doesnt didnt isnt cant wont
  ne n pas jamais aucun aucune sans ni non tidak tak bukan belum nggak ngga gak enggak ga tanpa jangan
  nicht kein keine nunca nao 不 没`);

/** Verbs that deny what follows, and are content too. */
export const denyingVerbs = set(`dislike dislikes hate hates stopped quit dropped left avoid avoids
  deteste arrete quitte benci berhenti`);

export const retraction =
  /\b(forget|delete|remove|erase|clear|anymore|sold|oubli\w+|supprim\w+|efface\w*|vendu|lupakan|hapus\w*|jual|dijual)\b/;

export const correction = /\b(instead|actually|correction|sorry|meant|wrong|changed?|plutot|pardon|ganti|ralat|maaf)\b/;
