import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const { exports } = JSON.parse(readFileSync(new URL("package.json", import.meta.url), "utf8"));

/** The docs' samples import the package by name, and run on its source. */
const alias = Object.entries(exports as Record<string, string>).map(([subpath, built]) => ({
  find: new RegExp(`^ingat${subpath.slice(1)}$`),
  replacement: fileURLToPath(new URL(built.replace("dist", "src").replace(/\.js$/, ".ts"), import.meta.url)),
}));

export default defineConfig({
  resolve: { alias },
  test: { include: ["test/**/*.test.ts"], testTimeout: 180_000, hookTimeout: 180_000, maxWorkers: "100%" },
});
