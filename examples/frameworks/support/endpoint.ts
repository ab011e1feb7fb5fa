import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { hashEmbedder } from "ingat/testing";
import { answer, learner } from "./memory.ts";

interface Request {
  model: string;
  input?: string[];
  messages: { role: "system" | "user" | "assistant"; content: string }[];
}

async function respond({ model, input, messages }: Request) {
  if (input) {
    const vectors = await hashEmbedder().embed(input, { purpose: "document" });
    return { data: vectors.map((vector, index) => ({ index, embedding: [...vector] })) };
  }
  const content =
    model === "learner"
      ? (await learner.generate({ task: "extract", messages, maxTokens: 1000 })).text
      : answer(messages);
  return { choices: [{ index: 0, message: { role: "assistant", content }, finish_reason: "stop" }] };
}

/** Stands in for a hosted, OpenAI-compatible provider, on loopback. The model named `learner` learns; others chat. */
export async function startEndpoint() {
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return void response.writeHead(404).end();
    const body = await respond((await json(request)) as Request);
    response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`;
}
