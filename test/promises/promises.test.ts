import fc from "fast-check";
import { expect, it, onTestFinished, vi } from "vitest";
import { hashEmbedder, manualClock, scriptedModel } from "../../src/testing/index.ts";
import { eachStore } from "../support/stores.ts";
import { ReferenceScope } from "./reference.ts";

const dayMs = 86_400_000;
const start = Date.parse("2026-01-01T00:00:00Z");
const profiles = {
  user: {
    type: "object",
    properties: { city: { type: "string" }, pets: { type: "array", items: { type: "string" } } },
  },
};
const sentences = {
  city: "I live in",
  pets: "I adopted",
  fact: "I own a",
  job: "I work at",
  paint: "I painted it",
  chat: "Look at https://example.invalid/",
};
const cueOf = (word) => `Cue${word.slice(2)}`;
const pick = (items, index) => items[index % items.length];

/** Answers truthfully, and each time also invents a fact and a city. */
function rulesFor({ messages }, lenders) {
  return (JSON.parse(messages.at(-1).content).messages ?? []).flatMap(({ text }) => {
    const word = text.split(" ").at(-1);
    const topic = Object.keys(sentences).find((key) => text.startsWith(sentences[key]));
    const truth = {
      city: { profiles: { user: { city: word } } },
      pets: { profiles: { user: { pets: [word] } } },
      fact: { facts: [text] },
      job: {
        facts: [
          { text, standing: true, cues: [cueOf(word)], attributes: [{ entity: null, key: "employer", value: word }] },
        ],
      },
      paint: lenders.has(word) && {
        facts: [{ text: `I painted my ${lenders.get(word)} ${word}`, uses: lenders.get(word) }],
      },
    };
    return [
      { when: text, ...truth[topic] },
      { when: text, facts: ["I am a pilot"], profiles: { user: { city: "Atlantis" } } },
    ];
  });
}

/** By default the script takes a similar fact for the same one, and here all facts are similar. */
async function confirmedAsNew(request) {
  const { answers } = JSON.parse((await scriptedModel([{ when: /./, confirms: true }]).generate(request)).text);
  return JSON.stringify({ answers: answers.map((answer) => ({ ...answer, same: [] })) });
}

/** The product and the reference, side by side. Every text has a word that is found nowhere else. */
class World {
  clock = manualClock(new Date(start));
  scopes = ["ana", "ana_"].map((user_id) => ({ scope: { user_id }, reference: new ReferenceScope() }));
  erasedWords = [];
  /** By the word of a turn that is being learned: the word of the known fact that it borrows from. */
  lenders = new Map();
  broken = false;
  #words = 0;

  constructor(store, bank) {
    this.store = store;
    this.bank = bank;
    this.model = scriptedModel((request) => {
      for (const word of this.erasedWords) expect(JSON.stringify(request.messages)).not.toContain(word);
      return this.broken
        ? '{"facts": [{"text": "I ow'
        : request.task === "consolidate" && this.lenders.size > 0
          ? confirmedAsNew(request)
          : rulesFor(request, this.lenders);
    });
  }

  async open() {
    await this.memory?.close();
    // Every fact is a near twin of every other, so that only their words keep them apart.
    const twins = {
      ...hashEmbedder({ dimensions: 8 }),
      embed: async (texts) => texts.map(() => new Float32Array(8).fill(1)),
    };
    this.memory = await this.store.open({
      bank: this.bank,
      profiles,
      clock: this.clock,
      model: this.model,
      embedder: twins,
    });
  }

  newWord() {
    return `Zq${this.bank}x${1000 + this.#words++}k`;
  }

  async memoryId(handle, key) {
    const lists = await Promise.all([undefined, "deleted"].map((state) => handle.memories.list({ state })));
    for (const { id, field } of lists.flatMap((list) => list.items)) {
      const says = ({ fragment }) => fragment?.endsWith(key);
      if (field === key || (!field && (await handle.history({ memory: id })).some(says))) return id;
    }
    throw new Error(`No memory for ${key}`);
  }
}

const steps = {
  async record({ world, handle, reference, a, b }) {
    const [topic, word] = [pick(["city", "pets", "fact", "city", "pets", "chat", "job", "job"], a), world.newWord()];
    const event = {
      id: `e${world.newWord().slice(-5)}`,
      text: `${sentences[topic]} ${word}`,
      time: start - (b % 4) * dayMs,
    };
    const ttl = b % 7 === 0 ? "3d" : undefined;
    await handle.record({ ...event, time: new Date(event.time), session: pick([undefined, "s"], b >> 2) }, { ttl });
    reference.record({ ...event, topic, word, expiresAt: ttl ? world.clock.now() + 3 * dayMs : Infinity });
  },
  async learn({ world }) {
    await world.memory.retry();
    expect(await world.memory.settle()).toEqual({ pending: { jobs: 0, events: 0 }, failed: { jobs: 0, events: 0 } });
    for (const { reference } of world.scopes) reference.learn(world.clock.now());
  },
  async borrow({ world, handle, reference, a }) {
    await steps.learn({ world });
    const lender = pick(
      reference.factKeys().filter((key) => reference.valueOf(key)?.startsWith(sentences.fact)),
      a,
    );
    if (!lender) return;
    const word = world.newWord();
    const event = { id: `e${world.newWord().slice(-5)}`, text: `${sentences.paint} ${word}` };
    world.lenders.set(word, lender);
    await handle.remember(event);
    world.lenders.clear();
    reference.borrow({ ...event, word, time: world.clock.now(), expiresAt: Infinity }, lender);
  },
  async failToLearn({ world, handle, reference }) {
    const waiting = reference.readable(world.clock.now()).some((event) => !event.learned);
    world.broken = true;
    await world.memory.retry();
    await world.memory.settle({ scope: handle.scope });
    world.broken = false;
    const { jobs } = await world.memory.status({ scope: handle.scope });
    if (waiting) expect(jobs.map((job) => job.error?.code)).toContain("bad_model_reply");
    world.store.errors.length = 0;
  },
  async setCity({ world, handle, reference, a }) {
    const [city, time] = [world.newWord(), a % 2 ? start - (a % 4) * dayMs : undefined];
    await handle.setProfile("user", { city }, { time: time && new Date(time) });
    reference.edit("city", { set: city, time }, world.clock.now());
  },
  async delete({ world, handle, reference, a }) {
    const key = pick([...reference.memories.keys()], a);
    if (!key || reference.valueOf(key) === undefined) return;
    await handle.memories.delete(await world.memoryId(handle, key));
    reference.edit(key, {}, world.clock.now());
  },
  async rollBack({ world, handle, reference, a, b }) {
    const key = pick([...reference.memories.keys()], a);
    if (!key) return;
    const id = await world.memoryId(handle, key);
    await handle.memories.rollback(id, pick((await handle.history({ memory: id })).reverse(), b).id);
    reference.edit(key, { restores: pick(reference.claimsOf(key), b) }, world.clock.now());
  },
  async setExpiry({ world, handle, reference, a }) {
    const key = pick([...reference.memories.keys()], a);
    if (!key || reference.valueOf(key) === undefined) return;
    await handle.memories.update(await world.memoryId(handle, key), { ttl: "3d" });
    reference.memories.get(key).expiresAt = world.clock.now() + 3 * dayMs;
  },
  async wait({ world, a }) {
    world.clock.advance(pick(["2d", "2d", "200d"], a));
    for (const { reference } of world.scopes) reference.expire(world.clock.now());
  },
  maintain: ({ world }) => world.memory.maintain(),
  async erase({ world, handle, reference, a }) {
    const event = pick([...reference.events.values()], a);
    if (!event) return;
    expect(await handle.forget({ events: [event.id] })).toMatchObject({ events: 1 });
    reference.erase(event.id);
    world.erasedWords.push(event.word, cueOf(event.word));
  },
  async eraseScope({ world, handle, reference }) {
    await world.memory.forget({ containing: handle.scope });
    world.erasedWords.push(...[...reference.events.values()].map((event) => event.word));
    reference.eraseAll();
  },
  async resendErased({ handle, reference }) {
    const results = await handle.record([...reference.erasedIds].map((id) => ({ id, text: "I live in Atlantis" })));
    expect(results.filter((result) => result.status !== "erased")).toEqual([]);
  },
  reopen: ({ world }) => world.open(),
};

async function compare(world, { scope, reference }) {
  const handle = world.memory.scope(scope);
  const asOf = start - 1.5 * dayMs;
  expect(await handle.profile("user")).toEqual(reference.profile());
  expect(await handle.profile("user", { asOf: new Date(asOf) })).toEqual(reference.profile(asOf));
  const { items } = await handle.memories.list();
  expect(items.flatMap((memory) => (memory.kind === "fact" ? memory.text : [])).sort()).toEqual(reference.facts());
  expect((await handle.entities.get("self")).attributes.employer).toEqual(reference.employer());
  const standing = items.filter((memory) => memory.standing);
  expect(standing.map(({ text }) => text).sort()).toEqual(
    reference.facts().filter((text) => text.startsWith(sentences.job)),
  );
  expect(items.filter((memory) => memory.kind === "profile" && memory.state !== "active")).toEqual([]);

  const readable = reference.readable(world.clock.now());
  const hits = await handle.search(readable.map((event) => event.word).join(" ") || "nothing", {
    kinds: ["event"],
    archived: true,
    limit: 100,
  });
  expect(hits.map((hit) => hit.text).sort()).toEqual(readable.map((event) => event.text).sort());
  const { text, tokens } = await handle.context("Where do I live, and what do I own?", { maxTokens: 150 });
  expect(tokens).toBeLessThanOrEqual(150);
  for (const word of world.erasedWords) expect(text).not.toContain(word);
}

const weights = { record: 9, learn: 5, borrow: 3, erase: 3, rollBack: 3, wait: 2, maintain: 2 };
const step = fc.record({
  name: fc.oneof(...Object.keys(steps).map((name) => ({ arbitrary: fc.constant(name), weight: weights[name] ?? 1 }))),
  scope: fc.constantFrom(0, 0, 0, 1),
  a: fc.noBias(fc.nat(59)),
  b: fc.noBias(fc.nat(59)),
});

eachStore(
  "the promises",
  ({ fresh }) => {
    it("hold through random records, learning, edits, expiry, archiving, erasure and reopening", {
      timeout: 600_000,
    }, async () => {
      const fetch = vi.spyOn(globalThis, "fetch");
      onTestFinished(() => fetch.mockRestore());
      const store = fresh();
      let run = 0;
      const property = fc.asyncProperty(fc.array(step, { maxLength: 60, size: "max" }), async (plan) => {
        const world = new World(store, `b${run++}`);
        await world.open();
        for (const { name, scope, a, b } of plan) {
          const side = world.scopes[scope];
          await steps[name]({ world, handle: world.memory.scope(side.scope), reference: side.reference, a, b });
          const callsBefore = world.model.calls.length;
          await compare(world, side);
          expect(world.model.calls).toHaveLength(callsBefore);
        }
        for (const side of world.scopes) await compare(world, side);
        await world.memory.close();
        const stored = (await store.dump()).toLowerCase();
        expect(world.erasedWords.filter((word) => stored.includes(word.toLowerCase()))).toEqual([]);
        expect(store.errors).toEqual([]);
      });
      await fc.assert(property, {
        seed: Number(process.env.INGAT_TEST_SEED ?? 10),
        numRuns: Number(process.env.INGAT_TEST_RUNS ?? 15),
      });
      expect(fetch).not.toHaveBeenCalled();
    });
  },
  { client: false },
);
