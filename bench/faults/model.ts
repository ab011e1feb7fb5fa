import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import type { ModelMessage } from "../../src/core/contracts.ts";
import { scriptedModel } from "../../src/testing/index.ts";

const truthful = () =>
  scriptedModel(({ messages }) => {
    const shown: { text: string }[] = JSON.parse(messages.at(-1)?.content ?? "{}").messages ?? [];
    return shown.map(({ text }) => ({ when: text, facts: [text] }));
  });

const completion = (response: ServerResponse, content: string, finish_reason = "stop") =>
  response
    .setHeader("content-type", "application/json")
    .end(JSON.stringify({ choices: [{ message: { content }, finish_reason }] }));

const misbehaviours = {
  hang: () => {},
  rateLimit: (response: ServerResponse) => response.writeHead(429, { "retry-after": "1" }).end("{}"),
  outage: (response: ServerResponse) => response.writeHead(503).end("<html>Bad gateway</html>"),
  hangUp: (response: ServerResponse) => response.destroy(),
  nonsense: (response: ServerResponse) => completion(response, "As a language model, I {cannot} say."),
  cutOff: (response: ServerResponse) => completion(response, '{"facts": [{"text": "I ow', "length"),
};

/** An OpenAI-compatible endpoint on loopback that misbehaves on a share of its calls. */
export async function startModel(random: () => number) {
  const state = { faultRate: 0.25, faults: 0 };
  const server = createServer(async (request, response) => {
    const body = (await json(request).catch(() => undefined)) as { messages: ModelMessage[] } | undefined;
    if (!body) return;
    if (random() < state.faultRate) return Object.values(misbehaviours)[state.faults++ % 6]?.(response);
    completion(response, (await truthful().generate({ task: "extract", messages: body.messages, maxTokens: 0 })).text);
  });
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  return {
    state,
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: () => server.close().closeAllConnections(),
  };
}
