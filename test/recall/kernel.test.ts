import { expect, it } from "vitest";
import { compileKernel } from "../../scripts/build-kernel.ts";
import { encodeRecord, viewOf } from "../../src/recall/record.ts";
import { Arena } from "../../src/recall/vectors/arena.ts";
import { kernelBase64 } from "../../src/recall/vectors/kernel.ts";
import { encodeCodes } from "../../src/recall/vectors/quantize.ts";
import { noCosine, VectorRows } from "../../src/recall/vectors/rows.ts";
import { cosine, randomFrom } from "./support.ts";

it("ships the kernel that its source compiles to", async () => {
  expect(kernelBase64).toBe(await compileKernel());
});

it.each([1, 3, 16, 100, 384, 3072])("scans %i dimensions to within 0.01, with no overflow", (dimensions) => {
  const random = randomFrom(dimensions);
  const flat = new Float32Array(dimensions).fill(dimensions ** -0.5);
  const noisy = () => {
    const values = Array.from({ length: dimensions }, random);
    const length = Math.hypot(...values);
    return Float32Array.from(values, (value) => value / length);
  };
  const vectors = [flat, ...Array.from({ length: 70 }, noisy)];
  const rows = new VectorRows(new Arena(dimensions));
  for (const [entry, vector] of vectors.entries()) rows.add(entry, viewOf(encodeCodes([vector])), 0);
  for (const query of [flat, noisy()]) {
    const cosines = new Float32Array(vectors.length).fill(noCosine);
    rows.scan(query, cosines);
    const errors = vectors.map((vector, entry) => Math.abs(cosines[entry] - cosine(vector, query)));
    expect(Math.max(...errors)).toBeLessThan(0.01);
  }
});

it("writes the same record as the stores already hold, or the analyser's version must rise", () => {
  const entry = { kind: "event", pk: 7, time: 1e12, utcOffset: 420, speaker: "Sari", session: "s", position: 2 };
  const texts = ["I was hiking with 2 dogs?", "Les chevaux sont à Nîmes", "Saya suka bersepeda", "我的狗"];
  const records = texts.map((text) => Buffer.from(encodeRecord({ ...entry, text })).toString("base64"));
  expect(records).toMatchInlineSnapshot(`
    [
      "AgAAAAYAAAADAAAABQAAAAAAAAAAABxAAAAAopQabUIAAAAAAADwf6gdsLgqlR1DAgAAAEchrmMAAIA/AAAjjqd2wILj3eiCMGLtiYQdQfJSqu/eVN7vjQKaXd8iZ4whCUE=",
      "AgEAAAUAAAACAAAABQAAAAAAAAAAABxAAAAAopQabUIAAAAAAADwf6gdsLgqlR1DAgAAAEchrmMAAIA/AAAQjqd2wILj3eiCMGLtiYQdQfJSqu9r0daF15KdixGB",
      "AgIAAAMAAAACAAAABQAAAAAAAAAAABxAAAAAopQabUIAAAAAAADwf6gdsLgqlR1DAgAAAEchrmMAAIA/AAAijqd2wILj3eiCMGLtiYQdQfJSqu8QFrIXp6vtuQkR",
      "AhwAAAUAAAACAAAABQAAAAAAAAAAABxAAAAAopQabUIAAAAAAADwf6gdsLgqlR1DAgAAAEchrmMAAIA/AAAgjqd2wILj3eiCMGLtiYQdQfJSqu9q1mQN2X92gwkJ",
    ]
  `);
});
