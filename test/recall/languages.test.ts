import { expect, it } from "vitest";
import { matchedWords } from "../../src/recall/text/analyse.ts";
import { timeNamedIn } from "../../src/recall/time/periods.ts";

it.each([
  ["perro", "Tengo dos perros en mi casa"],
  ["Hund", "Ich habe zwei Hunde"],
  ["reunião", "Eu tenho duas reuniões"],
  ["gatto", "Io ho due gatti"],
  ["boek", "Ik heb veel boeken"],
  ["hund", "Jag har två hundar och en katt"],
  ["hund", "Jeg har fodret hundene, og det er noget"],
  ["bil", "Jeg har solgt bilen til deg"],
  ["Helsinki", "Minä asun nyt Helsingissä"],
  ["kitap", "Bu kitabı çok sevdim"],
  ["kutya", "Nekem van egy kutyám"],
  ["pisica", "Eu am grijă de pisicile mele"],
  ["Kraków", "Mieszkam w Krakowie"],
  ["kočka", "Já mám kočku"],
  ["knyga", "Aš turiu knygos"],
  ["knjiga", "Ja imam knjigu"],
  ["собака", "Купил собаку"],
  ["книга", "Я читаю книгу, це дуже цікаво"],
  ["книга", "Аз имам книгата"],
  ["књига", "Ја имам књигу"],
  ["σκύλος", "Έχω ένα σκύλο"],
  ["السيارة", "اشتريت سيارة جديدة"],
  ["किताब", "मेरे पास किताबें हैं"],
  ["किताब", "मेरो किताबहरू छन्"],
  ["புத்தகம்", "என் புத்தகங்கள்"],
  ["부산", "부산에 살고 있어요"],
])("matches %s in: %s", (word, text) => {
  expect(matchedWords(word, text)).toContain(word.toLowerCase());
});

// A Wednesday.
const now = Date.parse("2026-06-10T15:00Z");
const day = (time) => new Date(time).toISOString().slice(5, 10);

it.each([
  ["What did we decide yesterday?", "06-09 06-09"],
  ["What did I do last weekend?", "06-06 06-07"],
  ["What did we discuss last week?", "06-01 06-07"],
  ["What happened over the last 3 days?", "06-07 06-10"],
  ["What did we talk about in May?", "05-01 05-31"],
  ["Anything between 3 March and 9 April?", "03-03 04-09"],
  ["What did I say two months ago?", "04-01 04-30"],
  ["What's on tomorrow?", "06-11 06-11"],
  ["Was haben wir letzte Woche besprochen?", "06-01 06-07"],
  ["¿De qué hablamos hace 3 días?", "06-07 06-07"],
  ["Что мы обсуждали вчера?", "06-09 06-09"],
  ["O czym rozmawialiśmy wczoraj?", "06-09 06-09"],
  ["我们昨天聊了什么", "06-09 06-09"],
])("reads the time in: %s", async (text, days) => {
  const { periods } = await timeNamedIn({ text }, now);
  expect(periods.map(({ from, to }) => `${day(from)} ${day(to - 1)}`)).toContain(days);
});

it("counts months from the last day of a long one", async () => {
  const { periods } = await timeNamedIn({ text: "What did I say a month ago?" }, Date.parse("2026-12-31T15:00Z"));
  expect(periods.map(({ from }) => day(from))).toEqual(["11-01"]);
});

it.each(["May I sit in the sun?", "I ran for 2 weeks", "Upgrade to version 3.5 now", "Ask April about it"])(
  "reads no time in: %s",
  async (text) => {
    expect(await timeNamedIn({ text }, now)).toBeUndefined();
  },
);
