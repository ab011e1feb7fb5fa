import fc from "fast-check";
import { expect, it } from "vitest";
import { furnish } from "./requests.ts";
import { ana, eachServer, profileConfig, said, turn } from "./support.ts";

const junk = [
  null,
  true,
  -1,
  1e300,
  "",
  "a\0b",
  "\ud83d",
  "0s",
  "99999999999999s",
  "9999-12-31T23:59:59Z",
  [],
  [null],
  {},
  JSON.parse('{"__proto__":{"a":1}}'),
  { "a\0": "b" },
];

const metadata = { a: { stringValue: "b" }, at: { timestampValue: "2026-01-01T00:00:00Z" } };
const topics = [{ customMemoryTopicLabel: "a" }];
const revision = { metadata, revisionLabels: { a: "b" }, revisionTtl: "9s" };
const filters = { filter: "scope.user_id=ana", filterGroups: [{ filters: [{ key: "a", value: metadata.a }] }] };
const generationTriggerConfig = { generationRule: { eventCount: 2, idleDuration: "60s" } };
const customization = {
  scopeKeys: ["a"],
  memoryTopics: [{ customMemoryTopic: { label: "a", description: "b" } }],
  generateMemoriesExamples: [
    { conversationSource: { events: [said("a")] }, generatedMemories: [{ fact: "a", topics }] },
  ],
};

/** Fields to add to a route's smallest request. */
const extras = {
  "PATCH banks/{}": {
    labels: { a: "b" },
    managedSemanticMemoryConfig: {
      ...profileConfig,
      ttlConfig: { defaultTtl: "900s" },
      generationConfig: { generationTriggerConfig },
      customizationConfigs: [customization],
    },
  },
  "POST banks/{}:ingestEvents": {
    ...revision,
    streamId: "a",
    generationTriggerConfig,
    directContentsSource: { events: [{ ...said("a"), eventId: "a", eventTime: "2026-01-01T00:00:00Z" }] },
  },
  "POST banks/{}/memories:generate": { ...revision, allowedTopics: topics },
  "POST banks/{}/memories:retrieve": {
    ...filters,
    similaritySearchParams: { searchQuery: "tea", topK: 1 },
    memoryTypes: [1],
  },
  "POST banks/{}/memories": { ...revision, topics, context: "a", ttl: "9s" },
  "PATCH banks/{}/memories/{}": { ...revision, topics, displayName: "a", expireTime: "2027-01-01T00:00:00Z" },
  "POST banks/{}/memories/{}:rollback": {},
  "POST banks/{}/memories:purge": { ...filters, force: false },
  "POST banks/{}/sessions": { labels: { a: "b" }, sessionState: { a: 1 }, ttl: "86400s" },
  "PATCH banks/{}/sessions/{}": { labels: { a: "b" }, sessionState: { a: 1 } },
  "POST banks/{}/sessions/{}:appendEvent": {
    ...turn("a"),
    actions: { stateDelta: { a: 1 } },
    rawEvent: { a: 1 },
    errorCode: "a",
  },
};

function pathsIn(value) {
  if (typeof value !== "object") return [];
  return Object.keys(value).flatMap((key) => [[key], ...pathsIn(value[key]).map((rest) => [key, ...rest])]);
}

function replaced(value, [key, ...rest], by) {
  return key === undefined ? by : Object.assign(structuredClone(value), { [key]: replaced(value[key], rest, by) });
}

eachServer("Memory Bank's bad input", (start) => {
  it("is accepted or refused, in any field, and leaves everything readable", async () => {
    const { api, bank } = await start({ embedder: false });
    const requests = await furnish(api, bank, ana);
    const cases = Object.entries(extras).flatMap(([route, extra]) => {
      const [url, least] = requests[route];
      const body = JSON.parse(JSON.stringify({ ...least, ...extra }));
      return pathsIn(body).map((path) => ({ method: route.split(" ")[0], url, body, path }));
    });
    const statuses = new Set();
    const property = fc.asyncProperty(
      fc.constantFrom(...cases),
      fc.constantFrom(...junk),
      async ({ method, url, body, path }, by) => {
        const { status } = await api.send(method, url, replaced(body, path, by));
        expect(status).toBeLessThan(500);
        statuses.add(status);
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 200, endOnFailure: true });
    expect([...statuses]).toEqual(expect.arrayContaining([200, 400]));
    for (const [route, [url]] of Object.entries(requests)) {
      if (route.startsWith("GET")) expect((await api.send("GET", url)).status, route).toBeLessThan(500);
    }
  });
});
