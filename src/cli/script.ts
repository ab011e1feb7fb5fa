import { fileURLToPath } from "node:url";

/** The path of the `ingat` command's own script. */
export const mainScript = fileURLToPath(import.meta.url.replace(/script(\.\w+)$/, "main$1"));
