import { expect, it } from "vitest";
import { ana, eachServer, idOf, profileConfig, said, userSchema } from "./support.ts";

const fullConfig = {
  generationConfig: {
    model: "projects/p/locations/l/publishers/google/models/gemini-3.5-flash",
    generationTriggerConfig: { generationRule: { eventCount: 5, idleDuration: "120s", overlapEventCount: 2 } },
  },
  similaritySearchConfig: { embeddingModel: "projects/p/locations/l/publishers/google/models/text-embedding-005" },
  ttlConfig: { granularTtlConfig: { createTtl: "60s", generateUpdatedTtl: "1.5s" }, memoryRevisionDefaultTtl: "90s" },
  customizationConfigs: [
    { enableThirdPersonMemories: false, consolidationConfig: { revisionsPerCandidateCount: 3 } },
    {
      scopeKeys: ["user_id"],
      memoryTopics: [
        { managedMemoryTopic: { managedTopicEnum: "USER_PREFERENCES" } },
        { customMemoryTopic: { label: "orders", description: "What they bought" } },
      ],
      generateMemoriesExamples: [
        {
          conversationSource: { events: [said("Two teas"), said("Done", "model")] },
          generatedMemories: [{ fact: "I ordered tea", topics: [{ customMemoryTopicLabel: "orders" }] }],
        },
      ],
    },
  ],
  structuredMemoryConfigs: [{ scopeKeys: ["user_id"], schemaConfigs: [{ id: "user", schema: userSchema }] }],
};

eachServer("Memory Bank's banks", (start) => {
  const configOf = async (api, bank) => (await api.get(bank)).contextSpec.memoryBankConfig;

  it("makes a bank from no body, under a full name with an id of digits", async () => {
    const { api } = await start();
    const operation = await api.post("reasoningEngines");
    expect(operation.name).toMatch(/^projects\/\w+\/locations\/\w+\/reasoningEngines\/\d+\/operations\/\d+$/);
    expect(operation.response).toMatchObject({
      "@type": "type.googleapis.com/google.cloud.aiplatform.v1beta1.ReasoningEngine",
      contextSpec: { memoryBankConfig: {} },
    });
    expect(await api.get(operation.name)).toEqual(operation);
  });

  it("answers with and without a project, on both versions, with one stable name", async () => {
    const { api, bank } = await start();
    const short = `reasoningEngines/${idOf(bank)}`;
    for (const path of [short, `/v1/${bank}`, `projects/undefined/locations/undefined/${short}`]) {
      expect((await api.get(path)).name).toBe(bank);
    }
    expect(await api.refusal("GET", "reasoningEngines/1")).toMatch(/^NOT_FOUND/);
    expect(await api.refusal("PUT", bank)).toMatch(/^NOT_FOUND/);
    expect(await api.refusal("GET", `${bank}/memories/%00`)).toMatch(/^NOT_FOUND/);
  });

  it("serves one bank as an engine and as a memoryBank, each with its own body", async () => {
    const { api } = await start();
    const customization = [{ enableThirdPersonMemories: true }];
    const created = await api.post("memoryBanks", {
      managed_semantic_memory_config: { unstructured_memory_configs: customization },
    });
    const { name } = created.response;
    expect(created.name).toContain(`${name}/operations/`);
    expect((await api.get(created.name)).response.name).toBe(name);
    const config = { unstructuredMemoryConfigs: customization };
    expect((await api.patch(name, { displayName: "Shop" })).response.managedSemanticMemoryConfig).toEqual(config);
    expect(await configOf(api, `reasoningEngines/${idOf(name)}`)).toEqual({ customizationConfigs: customization });
    const memory = (await api.post(`${name}/memories`, { fact: "x", scope: ana })).response.name;
    expect(memory).toContain("/memoryBanks/");
    expect((await api.get("memoryBanks", { filter: 'display_name="Shop"' })).memoryBanks).toMatchObject([{ name }]);
    await api.delete(name, { force: true });
    expect(await api.refusal("GET", memory)).toMatch(/^NOT_FOUND/);
  });

  it("reaches a bank of the library's by name and by id, and lists a page at a time", async () => {
    const { api, memory } = await start();
    await memory.banks.open("default");
    const { name, displayName } = await api.get("reasoningEngines/default");
    expect([displayName, idOf(name)]).toEqual(["default", expect.stringMatching(/^\d+$/)]);
    expect((await api.get(name)).name).toBe(name);
    const first = await api.get("reasoningEngines", { pageSize: 1 });
    const second = await api.get("reasoningEngines", { pageSize: 1, pageToken: first.nextPageToken });
    expect(second).toEqual({ reasoningEngines: [await api.get(name)] });
  });

  it("echoes a configuration as it was sent, and shows it to the library", async () => {
    const { api, bank, memory } = await start({ config: fullConfig });
    expect(await configOf(api, bank)).toEqual(fullConfig);
    expect(await memory.config()).toMatchObject({
      flush: { count: 5, idle: "120s" },
      retention: { createdTtl: "60s", relearnedTtl: "1.5s", revisionTtl: "90s" },
      learning: { revisionsPerCandidate: 3 },
      learningByScope: [
        {
          scopeKeys: ["user_id"],
          topics: ["preferences", { name: "orders", description: "What they bought" }],
          examples: [{ conversation: [{ role: "user" }, { role: "assistant" }], facts: [{ topics: ["orders"] }] }],
        },
      ],
      profiles: { user: { scopeKeys: ["user_id"], schema: { properties: { age: { type: "integer" } } } } },
    });
  });

  it("reads snake_case at any depth, and leaves a schema's own names alone", async () => {
    const { api } = await start();
    const field = { any_of: [{ type: "array", items: { ref: "#/defs/Pet_kind" }, max_items: "2" }, { type: "NULL" }] };
    const schema = { type: "OBJECT", properties: { pet_kinds: field }, defs: { Pet_kind: { type: "STRING" } } };
    const { response } = await api.post("reasoningEngines", {
      labels: { cost_centre: "a" },
      context_spec: { memory_bank_config: { structuredMemoryConfigs: [{ schema_configs: [{ id: "pets", schema }] }] } },
    });
    expect(response.labels).toEqual({ cost_centre: "a" });
    expect(response.contextSpec.memoryBankConfig.structuredMemoryConfigs[0].schemaConfigs[0].schema).toEqual({
      ...schema,
      properties: {
        pet_kinds: { anyOf: [{ type: "ARRAY", items: { ref: "#/defs/Pet_kind" }, maxItems: "2" }, { type: "NULL" }] },
      },
    });
    const set = (pet_kinds) => ({ scope: ana, structuredContent: { schemaId: "pets", data: { pet_kinds } } });
    await api.post(`${response.name}/memories`, set(["cat", "dog"]));
    expect(await api.refusal("POST", `${response.name}/memories`, set(["a", "b", "c"]))).toMatch(/more than 2 items/);
  });

  it("shows the library's changes in Google's dialect, and loses nothing when they are sent back", async () => {
    const { api, bank, memory } = await start({ config: profileConfig });
    const properties = {
      tier: { const: "basic", readOnly: true },
      seats: { type: ["integer", "string", "null"], exclusiveMinimum: 0 },
      home: { $ref: "#/$defs/place" },
    };
    const place = { type: "object", properties: { zip: { type: "string" } }, additionalProperties: { type: "string" } };
    const before = await memory.configure({
      profiles: { Account: { type: "object", properties, $defs: { place } } },
      learning: { topics: ["preferences"], entities: false },
      retention: { memoryTtl: "1h", archiveAfter: false },
      flush: { idle: "2s" },
    });
    const shown = await configOf(api, bank);
    const account = {
      tier: { enum: ["basic"] },
      seats: { anyOf: [{ type: "INTEGER" }, { type: "STRING" }] },
      home: { type: "OBJECT", properties: { zip: { type: "STRING" } } },
    };
    const schemaConfigs = [
      { id: "user", schema: userSchema },
      { id: "Account", schema: { type: "OBJECT", properties: account } },
    ];
    expect(shown).toEqual({
      generationConfig: { generationTriggerConfig: { generationRule: { idleDuration: "2s" } } },
      ttlConfig: { defaultTtl: "3600s" },
      customizationConfigs: [{ memoryTopics: [{ managedMemoryTopic: { managedTopicEnum: "USER_PREFERENCES" } }] }],
      structuredMemoryConfigs: [{ schemaConfigs }],
    });
    const replace = (memoryBankConfig) =>
      api.patch(`${bank}?updateMask=context_spec`, { contextSpec: { memoryBankConfig } });
    await replace(shown);
    expect(await memory.config()).toEqual(before);

    account.note = { type: "STRING" };
    await replace({ structuredMemoryConfigs: [{ schemaConfigs }] });
    const after = await memory.config();
    expect(after.profiles.Account.schema.properties).toMatchObject({ tier: { readOnly: true }, note: {} });
    expect([after.learning, after.retention, after.flush]).toEqual([{ entities: false }, { archiveAfter: false }, {}]);
    expect(await configOf(api, bank)).toEqual({ structuredMemoryConfigs: [{ schemaConfigs }] });
  });

  it("changes the masked paths, or without a mask what is present and not empty", async () => {
    const { api, bank } = await start({ config: fullConfig });
    const renamed = await api.patch(bank, {
      displayName: "A",
      description: "B",
      context_spec: { memory_bank_config: {} },
    });
    expect(renamed.response).toMatchObject({ displayName: "A", contextSpec: { memoryBankConfig: fullConfig } });
    const mask = "description,context_spec.memory_bank_config.ttl_config";
    const ttlConfig = { defaultTtl: "5s" };
    const { name } = await api.patch(`${bank}?updateMask=${mask}`, {
      displayName: "Ignored",
      contextSpec: { memoryBankConfig: { ttlConfig, disableMemoryRevisions: true } },
    });
    const { response } = await api.get(name);
    expect([response.displayName, response.description]).toEqual(["A", undefined]);
    expect(response.contextSpec.memoryBankConfig).toEqual({ ...fullConfig, ttlConfig });
  });

  it("names what is wrong with a configuration", async () => {
    const { api, bank } = await start();
    const schemas = (...schemaConfigs) => ({ structuredMemoryConfigs: [{ schemaConfigs }] });
    for (const [memoryBankConfig, fault] of [
      [{ ttlConfig: { defaultTtl: "1h" } }, "number of seconds"],
      [{ ttlConfig: { defaultTtl: "1s", granularTtlConfig: {} } }, "not both"],
      [{ customizationConfigs: [{}, { scopeKeys: [] }] }, "same scopeKeys"],
      [{ customizationConfigs: [{ memoryTopics: [{}] }] }, "give one of"],
      [schemas({ id: "User", schema: userSchema }), "lower-case"],
      [schemas({ id: "a" }), "has no schema"],
      [schemas({ id: "a", schema: { type: "ARRAY" } }), "must describe an object"],
      [schemas({ id: "a", schema: { properties: { b: 1 } } }), "must be an object"],
      [schemas({ id: "a", schema: userSchema }, { id: "a", schema: userSchema }), "used twice"],
    ]) {
      const refusal = await api.refusal("PATCH", bank, { contextSpec: { memoryBankConfig } });
      expect(refusal).toMatch(new RegExp(`^INVALID_ARGUMENT.*${fault}`));
    }
    expect(await configOf(api, bank)).toEqual({});
  });

  it("erases a bank that holds data only with force, from the body or the query", async () => {
    const { api, bank, create, store } = await start();
    await create("The locker code is 7Q2K");
    expect(await api.refusal("DELETE", bank)).toMatch(/^FAILED_PRECONDITION/);
    expect(await api.refusal("DELETE", `${bank}?force=false`, {})).toMatch(/^FAILED_PRECONDITION/);
    const operation = await api.delete(bank, { force: true });
    expect(operation).toMatchObject({ done: true, response: { "@type": "type.googleapis.com/google.protobuf.Empty" } });
    expect(await api.get(operation.name)).toEqual(operation);
    expect(await store.dump()).not.toMatch(/7Q2K/i);

    const other = (await api.post("reasoningEngines")).response.name;
    await api.post(`${other}/sessions`, { userId: "ana" });
    await api.delete(`${other}?force=true`);
    await api.delete((await api.post("reasoningEngines")).response.name);
    expect(await api.get("reasoningEngines")).toEqual({ reasoningEngines: [] });
  });
});
