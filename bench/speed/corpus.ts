import { hashText } from "../../src/recall/text/hash.ts";

export const dimensions = 384;

/** A repeatable stream of numbers from 0 to 1. */
function randomFrom(seed: string): () => number {
  let state = hashText(seed);
  return () => {
    state = (state + 0x9e3779b9) | 0;
    const mixed = Math.imul(state ^ (state >>> 16), 0x21f0aaad);
    return (Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97) >>> 0) / 2 ** 32;
  };
}

const syllables = "ba ko mi ru ta ne zo vi lu pa do fi gu ha jo ke".split(" ");
const vocabulary = Array.from({ length: 20_000 }, (_, n) =>
  Array.from((n + 256).toString(16), (digit) => syllables[Number.parseInt(digit, 16)]).join(""),
);
const functionWords = "the a I you to and of it that my is was in for with".split(" ");
const speakers = ["Sari", "Tomas"];

/** Zipf's law, with the commonest word in about one turn of six. */
const word = (random: () => number) => vocabulary[Math.floor(8 * (vocabulary.length / 8) ** random()) - 8];

/** Turn `n` of a user: 8 to 40 words, in sessions of 20 turns between two speakers. */
export function turn(user: string, n: number) {
  const random = randomFrom(`${user} ${n}`);
  const words = Array.from({ length: 8 + Math.floor(random() * 33) }, () =>
    random() < 0.5 ? functionWords[Math.floor(random() * functionWords.length)] : word(random),
  );
  return {
    id: `t${n}`,
    text: words.join(" ") + (random() < 0.3 ? "?" : "."),
    speaker: speakers[n % 2],
    session: `s${Math.floor(n / 20)}`,
    time: new Date(Date.UTC(2024, 0, 1) + n * 300_000),
  };
}

/** Questions of four content words. Every other one names a speaker. */
export const questions = Array.from({ length: 200 }, (_, n) => {
  const random = randomFrom(`question ${n}`);
  const [a, b, c, d] = Array.from({ length: 4 }, () => word(random));
  return `What did ${n % 2 ? "Sari" : "I"} ${a} about the ${b} ${c} in ${d}?`;
});

const topics = Array.from({ length: 200 }, (_, n) => {
  const random = randomFrom(`topic ${n}`);
  return Float32Array.from({ length: dimensions }, () => random() - 0.5);
});

/** A unit vector near one of 200 topics, with a cosine of about 0.5 to others of that topic. */
export function vectorOf(text: string): Float32Array {
  const random = randomFrom(text);
  const vector = topics[Math.floor(random() * topics.length)].slice();
  let squares = 0;
  for (let i = 0; i < dimensions; i++) {
    vector[i] += random() - 0.5;
    squares += vector[i] ** 2;
  }
  const scale = squares ** -0.5;
  for (let i = 0; i < dimensions; i++) vector[i] *= scale;
  return vector;
}

const asked = new Map(questions.map((text) => [text, vectorOf(text)]));

/** Answers the questions from a table, so that search times leave out embedding. */
export const embedder = {
  id: "synthetic",
  dimensions,
  embed: async (texts: string[]) => texts.map((text) => asked.get(text) ?? vectorOf(text)),
};
