import { json } from "node:stream/consumers";
import { hashEmbedder, scriptedModel } from "../../src/testing/index.ts";
import { listen } from "../models/loopback.ts";

/** An OpenAI-compatible server on loopback, over a scripted model and the hash embedder. Set `status` to fail it. */
export async function endpoint(rules = []) {
  const model = scriptedModel(rules);
  const embedder = hashEmbedder();
  const server = { status: 200, requests: [] };
  async function answer(path, { input, messages }) {
    if (path.endsWith("/embeddings")) {
      const vectors = await embedder.embed(input, { purpose: "document" });
      return { data: vectors.map((vector, index) => ({ index, embedding: [...vector] })) };
    }
    const isCheck = messages.length === 1;
    const { text } = isCheck ? { text: "ready" } : await model.generate({ task: "extract", messages });
    return { choices: [{ message: { content: text }, finish_reason: "stop" }] };
  }
  const origin = await listen(async (request, response) => {
    const body = await json(request);
    server.requests.push({ path: request.url, headers: request.headers, body });
    response.writeHead(server.status, { "content-type": "application/json" });
    response.end(JSON.stringify(server.status === 200 ? await answer(request.url, body) : { error: "refused" }));
  });
  const url = `${origin}/v1`;
  return Object.assign(server, {
    url,
    model: ["--model-url", url, "--model-name", "big-model", "--model-context-tokens", "32000"],
    embedder: (name = "hash") => ["--embedder-url", url, "--embedder-name", name],
  });
}
