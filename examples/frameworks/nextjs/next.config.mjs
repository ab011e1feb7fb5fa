import { fileURLToPath } from "node:url";

/** @type {import("next").NextConfig} */
export default {
  // Ingat needs neither setting. The first lets the bundle be checked, and node_modules is one folder up.
  output: "standalone",
  outputFileTracingRoot: fileURLToPath(new URL("..", import.meta.url)),
};
