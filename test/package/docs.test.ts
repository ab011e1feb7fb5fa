import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { needsModels } from "../support/needs.ts";
import { scratchFolder } from "../support/stores.ts";

const root = fileURLToPath(new URL("../..", import.meta.url));
const inFolder = (folder, ending) =>
  readdirSync(join(root, folder)).flatMap((file) => (file.endsWith(ending) ? [`${folder}/${file}`] : []));
const read = (file) => readFileSync(join(root, file), "utf8");
const pages = ["README.md", "CONTRIBUTING.md", ...inFolder("docs", ".md")];

const samples = pages.flatMap((page) =>
  [...read(page).matchAll(/^```ts\n(.*?)^```$/gms)].map(([, code], index) => ({ name: `${page} #${index + 1}`, code })),
);
const examples = inFolder("examples", ".ts").flatMap((name) =>
  name.includes("demo") ? [] : [{ name, code: read(name) }],
);
const usesLocalEmbedder = ({ code }) => code.includes("openMemory(") && !code.includes("embedder");

async function run({ name, code }) {
  // Inside the package, so that the sample's imports resolve.
  const file = join(root, ".cache", "samples", `${name.replace(/\W+/g, "-")}.ts`);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, code);
  vi.stubEnv("INGAT_MODEL_URL", undefined);
  vi.spyOn(console, "log").mockImplementation(() => {});
  process.chdir(scratchFolder());
  onTestFinished(() => process.chdir(root));
  await expect(import(file)).resolves.toBeDefined();
}

describe("code in the docs and examples", () => {
  const programs = [...samples, ...examples];
  it.each(programs.filter((program) => !usesLocalEmbedder(program)))("runs $name", run);
  it.skipIf(!needsModels()).each(programs.filter(usesLocalEmbedder))("runs $name on the local embedder", run);
});

const anchorsOf = (page) =>
  [...page.matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, "")
      .replaceAll(" ", "-"),
  );

it.each(pages)("the links in %s lead somewhere", (page) => {
  const prose = read(page)
    .replace(/^```.*?^```$/gms, "")
    .replace(/`[^`\n]*`/g, "");
  const broken = [...prose.matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].filter(([, path, anchor]) => {
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(root, target)) || (anchor && !anchorsOf(read(target)).includes(anchor));
  });
  expect(broken.map(([link]) => link)).toEqual([]);
});
