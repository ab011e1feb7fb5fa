import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Embedder } from "../../src/index.ts";

export const mem0Name = "mem0, raw mode";
export const mem0Installed = existsSync(new URL("node_modules/mem0ai", import.meta.url));
export const mem0Missing = "mem0 is left out. Install it with `npm install --prefix bench/peers`.";

let scratch: string | undefined;

/** mem0 with the given embedder and no language model: in a SQLite file, or in a pgvector table. */
export async function openMem0(embedder: Embedder, where: { file: string } | { url: string; table: string }) {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "mem0-"));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  process.env.MEM0_TELEMETRY = "false";
  process.env.MEM0_DIR = scratch;
  // Its ESM build silently skips stemming.
  const { Memory } = createRequire(import.meta.url)("mem0ai/oss");

  // It insists on a language model, which raw mode never calls.
  const noModel = createServer((_request, response) => response.writeHead(501).end()).unref();
  await new Promise((resolve) => noModel.listen(0, "127.0.0.1", resolve));
  const embed = async (texts, purpose) => (await embedder.embed(texts, { purpose })).map((vector) => [...vector]);
  const model = {
    embedQuery: async (text) => (await embed([text], "query"))[0],
    embedDocuments: (texts) => embed(texts, "document"),
  };
  const dimension = embedder.dimensions;
  const memory = new Memory({
    embedder: { provider: "langchain", config: { model } },
    llm: { provider: "openai", config: { apiKey: "unused", baseURL: `http://127.0.0.1:${noModel.address().port}/v1` } },
    vectorStore:
      "file" in where
        ? { provider: "memory", config: { dbPath: where.file, dimension } }
        : {
            provider: "pgvector",
            config: {
              connectionString: where.url,
              collectionName: where.table,
              dimension,
              embeddingModelDims: dimension,
            },
          },
    disableHistory: true,
  });
  return {
    add: (user: string, text: string, id: string) =>
      memory.add(text, { userId: user, infer: false, metadata: { turn: id } }),
    async search(user: string, query: string, limit: number): Promise<{ id: string; text: string }[]> {
      const { results } = await memory.search(query, { filters: { user_id: user }, topK: limit, threshold: 0 });
      return results.map((result) => ({ id: result.metadata?.turn, text: result.memory }));
    },
  };
}
