import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const { exports } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

/** The docs' samples import the package by name, and run on its source. */
const alias = Object.entries(exports as Record<string, string>).map(([subpath, built]) => ({
  find: new RegExp(`^ingat${subpath.slice(1)}$`),
  replacement: fileURLToPath(new URL(built.replace("dist", "src").replace(/\.js$/, ".ts"), import.meta.url)),
}));

/** Loading the source takes longer than many files' tests, so files share a process. These change what is global, and cannot. */
const alone = [
  "test/{cli,hooks,inspector,integrations,mcp,models,package,server,store}/*.test.ts",
  "test/{engine/turns,learn/llama,promises/promises,recall/embedders}.test.ts",
];

export default defineConfig({
  resolve: { alias },
  test: {
    testTimeout: 180_000,
    hookTimeout: 180_000,
    maxWorkers: "100%",
    projects: [
      {
        extends: true,
        test: {
          name: "shared",
          include: ["test/**/*.test.ts"],
          exclude: [...alone, "**/node_modules/**"],
          isolate: false,
        },
      },
      { extends: true, test: { name: "isolated", include: alone } },
    ],
  },
});
