import { readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import loadWabt from "wabt";

const inVectors = (name: string) => new URL(`../src/recall/vectors/${name}`, import.meta.url);

export async function compileKernel(): Promise<string> {
  const module = (await loadWabt()).parseWat("kernel.wat", readFileSync(inVectors("kernel.wat"), "utf8"));
  module.validate();
  return Buffer.from(module.toBinary({}).buffer).toString("base64");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const note = "// Built from kernel.wat by `npm run build:kernel`. It is inlined so that bundlers need no asset.";
  writeFileSync(inVectors("kernel.ts"), `${note}\nexport const kernelBase64 =\n  "${await compileKernel()}";\n`);
}
