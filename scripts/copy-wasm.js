// Of onnxruntime-web's 145 MB, the fallback runtime needs these two files. Shipping them alone leaves room for the native one.
import { cpSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";

const source = dirname(createRequire(import.meta.url).resolve("onnxruntime-web"));
for (const file of ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"]) {
  cpSync(join(source, file), new URL(`../dist/models/local/wasm/${file}`, import.meta.url));
}
