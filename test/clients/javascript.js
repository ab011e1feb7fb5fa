import assert from "node:assert/strict";
import { test } from "node:test";
import { createEvent, createEventActions, VertexAiMemoryBankService, VertexAiSessionService } from "@google/adk";
import { Client } from "@google-cloud/vertexai";

function connect(key) {
  const client = new Client({ project: "p", location: "l", apiEndpoint: process.env.INGAT_URL });
  client.apiClient.clientOptions.auth = { addAuthHeaders: async (headers) => headers.set("x-goog-api-key", key) };
  return client;
}

const client = connect(process.env.INGAT_KEY);
const engines = client.agentEnginesInternal;
const { memories, sessions } = engines;
const scope = { user_id: "ana" };
const content = (text, role = "user") => ({ role, parts: [{ text }] });
const newBank = async (config = {}) => (await engines.createInternal({ config })).response.name;

/** This client never polls by itself. */
async function finished({ name }) {
  for (;;) {
    const operation = await memories.getGenerateMemoriesOperationInternal({ operationName: name });
    if (operation.done) return operation;
  }
}

test("a bank is made, changed, listed and deleted", async () => {
  const name = await newBank({ displayName: "Shop" });
  await engines.updateInternal({ name, config: { description: "Teas", updateMask: "description" } });
  assert.equal((await engines.getInternal({ name })).description, "Teas");
  const listed = await engines.listInternal({ config: { filter: 'display_name="Shop"' } });
  assert.deepEqual(
    listed.reasoningEngines.map((bank) => bank.name),
    [name],
  );
  await memories.createInternal({ name, fact: "I like tea", scope });
  await assert.rejects(engines.deleteInternal({ name }), { status: 400 });
  await engines.deleteInternal({ name, force: true });
  await assert.rejects(engines.getInternal({ name }), { status: 404 });
  await assert.rejects(connect("wrong").agentEnginesInternal.listInternal({}), { status: 401 });
});

test("memories are written, found and purged", async () => {
  const name = await newBank();
  const metadata = { source_app: { stringValue: "shop" } };
  const made = (await memories.createInternal({ name, fact: "I like tea", scope, config: { metadata, ttl: "600s" } }))
    .response;
  await memories.createInternal({ name, fact: "I own a kayak", scope });
  await memories.updateInternal({ name: made.name, fact: "I like green tea", config: { updateMask: "fact" } });
  const { retrievedMemories } = await memories.retrieveInternal({
    name,
    scope,
    similaritySearchParams: { searchQuery: "green tea", topK: 1 },
  });
  assert.deepEqual(
    retrievedMemories.map(({ memory }) => [memory.fact, memory.metadata]),
    [["I like green tea", metadata]],
  );
  const purged = await memories.purgeInternal({ name, filter: 'fact=~".*kayak"', force: true });
  assert.equal(purged.response.purgeCount, 1);
  await memories.delete({ name: made.name });
  assert.deepEqual((await memories.listInternal({ name })).memories, []);
});

test("a profile is learned from a session and from a stream", async () => {
  const memorySchema = { type: "object", properties: { city: { type: "string" } } };
  const structuredMemoryConfigs = [{ schemaConfigs: [{ id: "developer", memorySchema }] }];
  const name = await newBank({ contextSpec: { memoryBankConfig: { structuredMemoryConfigs } } });
  const session = (await sessions.createInternal({ name, userId: "ana" })).response.name;
  const event = { author: "user", invocationId: "1", timestamp: "2025-01-01T00:00:00Z" };
  await sessions.events.append({ name: session, ...event, config: { content: content("I live in Lyon") } });
  const generated = await finished(await memories.generateInternal({ name, vertexSessionSource: { session } }));
  assert.deepEqual(
    generated.response.generatedMemories.map(({ action }) => action),
    ["CREATED", "CREATED"],
  );
  const directContentsSource = { events: [{ content: content("I moved to Nice"), eventId: "a" }] };
  await finished(await memories.ingestEventsInternal({ name, scope, directContentsSource }));
  assert.deepEqual((await memories.retrieveProfiles({ name, scope })).profiles.developer.profile, { city: "Nice" });
});

test("ADK keeps a session and remembers it", async () => {
  const agentEngineId = (await newBank()).split("/").pop();
  const store = new VertexAiSessionService({ agentEngineId, sessions });
  const memory = new VertexAiMemoryBankService({ agentEngineId, client });
  const who = { appName: "shop", userId: "ana" };
  const session = await store.createSession({ ...who, state: { cart_size: 0 } });
  const turns = [content("I own a kayak"), content("Noted", "model")];
  for (const [index, turn] of turns.entries()) {
    const actions = createEventActions({ stateDelta: { cart_size: index + 1 } });
    const event = createEvent({ author: index ? "agent" : "user", invocationId: "1", content: turn, actions });
    await store.appendEvent({ session, event });
  }
  const loaded = await store.getSession({ ...who, sessionId: session.id });
  assert.deepEqual([loaded.events.map((event) => event.content), loaded.state], [turns, { cart_size: 2 }]);
  assert.deepEqual(
    (await store.listSessions(who)).sessions.map(({ id }) => id),
    [session.id],
  );

  await memory.addSessionToMemory(loaded);
  await memory.addSessionToMemory(loaded);
  await memory.addMemory({ ...who, memories: [{ content: content("I pay by card") }] });
  await store.deleteSession({ ...who, sessionId: session.id });
  assert.equal(await store.getSession({ ...who, sessionId: session.id }), undefined);
  const found = await memory.searchMemory({ ...who, query: "kayak" });
  assert.deepEqual(
    found.memories.map((entry) => entry.content.parts[0].text),
    ["I own a kayak", "I pay by card"],
  );
});
