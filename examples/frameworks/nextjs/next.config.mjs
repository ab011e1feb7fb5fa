import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  // On PostgreSQL the SQLite driver is never loaded, so its binaries need not ship. The path is from this folder.
  outputFileTracingExcludes: { "/**": ["../node_modules/@photostructure/sqlite/**"] },
  // Ingat needs neither of these. The first lets the bundle be checked, and node_modules is one folder up.
  output: "standalone",
  outputFileTracingRoot: fileURLToPath(new URL("..", import.meta.url)),
};
