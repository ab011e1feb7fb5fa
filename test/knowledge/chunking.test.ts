import fc from "fast-check";
import { expect, test } from "vitest";
import { splitDocument } from "../../src/knowledge/split.ts";
import { handbook } from "./support.ts";

const split = (text, format = "text") => splitDocument({ id: "doc", text, format });
const paragraphs = (count) =>
  Array.from({ length: count }, (_, i) => `Paragraph ${i} says ${"something more ".repeat(5 + (i % 9))}and stops.`);

test("Markdown is cut at its headings, and each chunk knows those above it", async () => {
  expect((await split(handbook, "markdown")).chunks).toEqual([
    { heading: "Handbook", text: "Welcome to the shop." },
    { heading: "Handbook > Returns", text: "Unopened parcels can be sent back within thirty days." },
    { heading: "Handbook > Shipping > Abroad", text: "Couriers deliver to Indonesia in nine days." },
  ]);
  expect(await split(`\uFEFF${handbook.replaceAll("\n", "\r\n")}`, "markdown")).toEqual(
    await split(handbook, "markdown"),
  );
});

test("front matter gives the title, a comment in code is no heading, and a heading loses its markup", async () => {
  const text = '---\ntitle: "Set-up"\n---\n## Use `npm` & [more](x.md)\n\n```sh\n# install\n\nnpm ci\n```\n\n## Later';
  expect(await split(text, "markdown")).toEqual({
    title: "Set-up",
    chunks: [
      { heading: "Use npm & more", text: "```sh\n# install\n\nnpm ci\n```" },
      { heading: "Later", text: "Later" },
    ],
  });
});

test("HTML gives what a reader sees", async () => {
  const page = `<html><head><title>Caf&eacute; menu</title><style>p{color:red}</style></head><body>
    <nav><a>Home</a></nav><h1>Drinks <em>today</em></h1><p>Tea is
    <b>hot</b>.<script>track()</script><p hidden>Secret</p>
    <ul><li>Green<li>Black</ul><h2>Prices</h2><table><tr><th>Size<th>Euro<tr><td>Small<td>2</table><pre>a\n  b</pre>`;
  expect(await split(page, "html")).toEqual({
    title: "Café menu",
    chunks: [
      { heading: "Drinks today", text: "Tea is hot.\n\n- Green\n- Black" },
      { heading: "Drinks today > Prices", text: "| Size | Euro\n| ---\n| Small | 2\n\na\n  b" },
    ],
  });
  await expect(split("<script>x()</script>", "html")).rejects.toMatchObject({ code: "invalid_input" });
});

test("HTML keeps a power and a row whole, and leaves out what a style hides", async () => {
  const page =
    '<p>10<sup>6</sup> rows<p style="display: none">Secret</p><table><tr><td><p>Basic</p><td><div>5</div></table>';
  expect((await split(page, "html")).chunks).toEqual([{ heading: "", text: "10^6 rows\n\n| Basic | 5" }]);
});

test.each([
  ["markdown", "| Part | Price |\n|---|---|\n", (n) => `| HT-${n} | ${n} dollars |\n`],
  ["html", "<table><tr><th>Part<th>Price", (n) => `<tr><td>HT-${n}<td>${n} dollars`],
])("each passage of a long table in %s has its header", async (format, header, row) => {
  const { chunks } = await split(header + Array.from({ length: 200 }, (_, n) => row(n)).join(""), format);
  expect(chunks.length).toBeGreaterThan(3);
  expect(chunks.filter(({ text }) => !text.startsWith("| Part | Price") || Buffer.byteLength(text) > 1000)).toEqual([]);
  expect(chunks.flatMap(({ text }) => text.match(/HT-\d+/g))).toHaveLength(200);
});

test("nesting that would stall the parser is refused", async () => {
  await expect(split("<div>".repeat(100_000), "html")).rejects.toThrow("nests");
  await expect(split("> - ".repeat(100_000), "markdown")).rejects.toThrow("nests");
});

test("a paragraph put at the top of a long text changes only the chunks near it", async () => {
  const before = (await split(paragraphs(300).join("\n\n"))).chunks.map(({ text }) => text);
  const after = (await split([`A preface. ${"It goes on. ".repeat(40)}`, ...paragraphs(300)].join("\n\n"))).chunks;
  expect(before.length).toBeGreaterThan(40);
  expect(after.filter(({ text }) => !before.includes(text)).length).toBeLessThanOrEqual(3);
});

test("plain text loses nothing, and no chunk is over 1,000 bytes or cuts a character", async () => {
  const piece = fc.constantFrom("word ", "End. ", "\n", "\n\n", "x".repeat(700), "😀".repeat(90), "猫が好きです。");
  const bare = (text) => text.replace(/\s/g, "");
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { maxLength: 300, size: "max" }), async (pieces) => {
      const text = `start${pieces.join("")}`;
      const chunks = (await split(text)).chunks.map((chunk) => chunk.text);
      expect(bare(chunks.join(""))).toBe(bare(text));
      expect(chunks.every((chunk) => Buffer.byteLength(chunk) <= 1000 && chunk.isWellFormed())).toBe(true);
    }),
    { seed: 6, numRuns: 60 },
  );
});
