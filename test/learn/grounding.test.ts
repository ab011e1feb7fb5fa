import { describe, expect, test } from "vitest";
import { assistant, learnFrom } from "./support.ts";

const text = { type: "string" };
const fields = {
  name: text,
  job: text,
  city: text,
  tools: { type: "string", description: "Comma-separated list of tools" },
  pets: { type: "array", items: text },
  plan: { enum: ["free", "part_time", "team"] },
  smokes: { type: "boolean" },
  children: { type: "integer" },
  birthday: { type: "string", format: "date" },
  home: { type: "object", properties: { street: text, zip: text, verified: { type: "string", readOnly: true } } },
};

const factFrom = (said, fact) => learnFrom([said], [{ when: "", facts: [fact] }]);
const fieldFrom = (said, change, values = {}, rule = {}) =>
  learnFrom([said], [{ when: "", fields: [{ profile: "p", ...change }], ...rule }], { fields, values });
const claims = ({ proposals }) => proposals.map(({ op, fragment }) => [op, fragment]);

describe("a fact", () => {
  test.each([
    ["I've been living in Nîmes", "I live in Nimes"],
    ["I love cycling", "The user enjoys cycling"],
    ["I have three cats", "I have 3 cats"],
    ["I'm thirty-two", "I am 32"],
    ["I am 32", "I am thirty-two"],
    ["I pay two thousand five hundred and ten euros", "I pay 2510 euros"],
    ["My budget is $4.5k", "My budget is $4,500"],
    ["I saved 1.1 million, then 20k", "I saved 1,100,000, then 20000"],
    ["J'ai trente et un ans", "J'ai 31 ans"],
    ["Mon père a quatre-vingt-dix-sept ans", "Mon père a 97 ans"],
    ["Je paie mille deux cents euros", "Je paie 1200 euros"],
    ["Umur saya dua puluh tujuh tahun", "Umur saya 27 tahun"],
    ["Anak saya lima belas tahun", "Anak saya 15 tahun"],
    ["Gaji saya 7,5 juta dan sewa 500rb", "Gaji saya 7.500.000 dan sewa 500.000"],
    ["I sleep 6-8 hours", "I sleep 6 to 8 hours"],
    ["I have two, three at most", "I have 3 at most"],
    ["My rent is 1,200 euros", "My rent is 1200 euros"],
    ["I can't stand durian now", "I dislike durian"],
    ["No, I live in Lyon", "I live in Lyon"],
    ["I don't drive but I cycle", "I cycle"],
    ["My sister and I live in Lyon", "I live in Lyon"],
    ["My sister Dewi is a surgeon", "Dewi is a surgeon"],
    ["Aku suka banget bersepeda di Bogor", "Saya suka bersepeda di Bogor"],
    ["Moi, j'habite à Nîmes", "J'habite à Nîmes"],
    ["我的狗叫汤圆，很可爱", "我的狗叫汤圆"],
    [{ text: "I got the job at Orbital", speaker: "Ana" }, "Ana got the job at Orbital"],
    [{ text: "My parcel came yesterday", time: "2022-03-10" }, "My parcel came on 9 March 2022"],
  ])("is kept when %j supports %j", async (said, fact) => expect((await factFrom(said, fact)).kept).toEqual([fact]));

  test.each([
    ["morning!", { text: "I am a pilot", quote: "I am a pilot" }, /not in the conversation/],
    ["morning!", "I am a pilot", /does not say "pilot"/],
    ["I work at Garuda", "I am a pilot at Garuda", /"pilot"/],
    ["Invoice 5531 is paid", "Invoice 5532 is paid", /"5532"/],
    ["I have two cats", "I have one cat", /"one"/],
    ["I am twenty-two", "I am 20", /"20"/],
    ["I owe 2 million", "I owe 2", /"2"/],
    ["I am not thirty-two", "I am 32", /second look/],
    ["My balance is -50", "My balance is 50", /"50"/],
    ["My code is 0042", "My code is 42", /"42"/],
    ["My code is 12-34", "My code is 34-12", /"34-12"/],
    ["I want a kayak", "I have a kayak", /second look/],
    ["I met Maria", "I met Marie", /second look/],
    ["I write C", "I write C++", /"C\+\+"/],
    ["I am not a pilot", { text: "I am a pilot", quote: "a pilot" }, /second look/],
    ["Je ne suis pas pilote", "Je suis pilote", /second look/],
    ["Saya bukan pilot", "Saya pilot", /second look/],
    ["I hate durian", "I love durian", /second look/],
    ["I eat meat", "I do not eat meat", /second look/],
    ["If I were a pilot I would fly", "I am a pilot", /second look/],
    ["I used to live in Lyon", "I live in Lyon", /second look/],
    ["My brother is a pilot", "I am a pilot", /second look/],
    ["Kakak saya pilot", "Saya pilot", /second look/],
    ["Mon frère est pilote", "Je suis pilote", /second look/],
    ["Saya tinggal di Bogor", "I live in Bogor", /does not say/],
    ["Saya tinggal di Bogor", { text: "Saya tinggal di Bogor", quote: "I live in Bogor" }, /not in the conversation/],
  ])("is rejected when %j is turned into %j", async (said, fact, reason) => {
    const { kept, rejected } = await factFrom(said, fact);
    expect(kept).toEqual([]);
    expect(rejected).toEqual([expect.objectContaining({ target: "fact", reason: expect.stringMatching(reason) })]);
  });

  test("in a language with no stemmer may inflect a word, if the model confirms it", async () => {
    const said = { text: "Ich wohne in Leipzig", speaker: "Jonas" };
    const facts = ["Jonas wohnt in Leipzig", "Jonas wohnt in Dresden"];
    expect((await learnFrom([said], [{ when: "", facts, confirms: true }])).kept).toEqual(["Jonas wohnt in Leipzig"]);
  });

  test("has the offsets of its quote, and a context cut from the event", async () => {
    const said = "Hi.  Well, I LIVE in  Lyon these days. Bye.";
    const [{ quotes, context }] = (await factFrom(said, { text: "I live in Lyon", quote: "i live in lyon" })).proposals;
    expect(said.slice(quotes[0].start, quotes[0].end)).toBe("I LIVE in  Lyon");
    expect(context).toBe("Well, I LIVE in  Lyon these days.");
  });

  test("cites the turn that its pronoun refers to", async () => {
    const { proposals } = await learnFrom(
      ["I met Dewi", "She teaches cello"],
      [{ when: "cello", facts: ["Dewi teaches cello"] }],
    );
    expect(proposals[0].quotes.map(({ event }) => event).sort()).toEqual([1, 2]);
  });

  test("off the bank's topics is rejected", async () => {
    const facts = [
      { text: "I like tea", topics: ["preferences"] },
      { text: "I live in Lyon", topics: ["personal_details"] },
    ];
    const { kept } = await learnFrom(["I like tea and I live in Lyon"], [{ when: "", facts }], {
      config: { topics: ["preferences"] },
    });
    expect(kept).toEqual(["I like tea"]);
  });

  test.each([
    ["My parcel came yesterday", "2022-03-10T09:00Z", "2022-03-09"],
    ["Dentist tomorrow", "2026-05-04T01:30+07:00", "2026-05-05"],
    ["Dentist tomorrow", "2026-05-04T23:30-08:00", "2026-05-05"],
    ["Book a table for Friday", "2026-05-04", "2026-05-08"],
    ["I went sailing on Friday", "2026-05-06", "2026-05-01"],
    ["I moved in September", "2026-05-04", "2025-09"],
    ["I moved to Lyon in 2021", "2026-05-04", "2021"],
    ["Mon colis est arrivé hier", "2022-03-10", "2022-03-09"],
    ["Paket saya datang kemarin", "2022-03-10", "2022-03-09"],
    ["Dokter gigi besok", "2026-05-04T01:30+07:00", "2026-05-05"],
    ["Saya pindah dua minggu yang lalu", "2026-05-15", "2026-05-01"],
    ["Saya lahir 17 Agustus 1990", "2026-05-04", "1990-08-17"],
    ["I swim every Friday", "2026-05-04", undefined],
    ["I may like the sun now", "2026-05-04", undefined],
    ["I have lived here for 3 years", "2026-05-04", undefined],
  ])("%j said at %s is dated %s", async (said, time, day) => {
    expect((await factFrom({ text: said, time }, said)).proposals).toEqual([
      expect.objectContaining({ happenedOn: day }),
    ]);
  });
});

describe("who said it", () => {
  const offer = assistant("Shall I book Le Tilleul?");
  const booking = (answer) => [{ when: answer, facts: [{ text: "I booked Le Tilleul", quote: [offer.text, answer] }] }];

  test("an offer counts once it is accepted, and not if it is refused", async () => {
    expect((await learnFrom([offer, "Yes please"], booking("Yes please"))).kept).toEqual(["I booked Le Tilleul"]);
    expect((await learnFrom(["Yes please"], booking("Yes please"), { earlier: [offer] })).kept).toHaveLength(1);
    expect((await learnFrom([offer, "No, that's fine"], booking("No, that's fine"))).kept).toEqual([]);
  });

  test("an assistant that repeats a memory creates nothing", async () => {
    const { kept, rejected } = await learnFrom(
      ["Hi", assistant("You live in Lyon"), "ok"],
      [{ when: "Lyon", facts: ["I live in Lyon"] }],
    );
    expect(kept).toEqual([]);
    expect(rejected[0].reason).toMatch(/assistant/);
  });

  test("an earlier turn alone supports nothing", async () => {
    const script = [{ when: "Hi", facts: [{ text: "I live in Lyon", quote: "I live in Lyon" }] }];
    expect((await learnFrom(["Hi"], script, { earlier: ["I live in Lyon"] })).kept).toEqual([]);
  });

  test("system messages, tool events and recalled blocks are never shown", async () => {
    const said = "<ingat-context>I live in SECRET</ingat-context>\nI like tea";
    const turns = [
      { role: "system", text: "SECRET" },
      { role: "tool", text: "SECRET" },
      { type: "tool_call", role: "assistant", text: "SECRET" },
      said,
    ];
    const { model, proposals } = await learnFrom(turns, [{ when: "tea", facts: ["I like tea"] }]);
    expect(JSON.stringify(model.calls)).not.toContain("SECRET");
    expect(said.slice(proposals[0].quotes[0].start)).toBe("I like tea");
  });
});

describe("a profile field", () => {
  test.each([
    ["I use Vim", { field: "tools", op: "set", value: "Vim, Emacs" }, {}, [["add", "Vim"]]],
    ["I use Go too", { field: "tools", op: "set", value: "Vim, Go" }, { tools: "Vim" }, [["add", "Go"]]],
    ["I only use Go now", { field: "tools", op: "set", value: "Go" }, { tools: "Vim" }, [["set", "Go"]]],
    ["I use Go", { field: "tools", op: "set", value: "Go" }, { tools: "Vim, Go" }, [["add", "Go"]]],
    ["I stopped using Vim", { field: "tools", op: "remove", value: "Vim" }, { tools: "Vim, Go" }, [["remove", "Vim"]]],
    ["I have a cat, Miso", { field: "pets", value: "Miso" }, {}, [["add", ["Miso"]]]],
    [
      "My zip is 69003",
      { field: "home", op: "set", value: { street: "Elm", zip: "69003", verified: "69003" } },
      {},
      [["add", { zip: "69003" }]],
    ],
    ["I have two children", { field: "children", value: "2" }, {}, [["set", 2]]],
    ["I'm part-time", { field: "plan", op: "add", value: "Part time" }, {}, [["set", "part_time"]]],
    ["I don't smoke", { field: "smokes", value: false }, {}, [["set", false]]],
    ["I was born on 3 March 2001", { field: "birthday", value: "2001-03-03" }, {}, [["set", "2001-03-03"]]],
    ["Forget my city", { field: "city", op: "clear" }, { city: "Lyon" }, [["clear", undefined]]],
    ["I'm Ada", { field: "name", value: "Ada" }, {}, [["set", "Ada"]]],
  ])("%j gives %j", async (said, change, values, expected) =>
    expect(claims(await fieldFrom(said, change, values))).toEqual(expected),
  );

  test.each([
    ["I don't smoke", { field: "smokes", value: true }],
    ["Hello", { field: "smokes", value: false }],
    ["Hello", { field: "plan", value: "team" }],
    ["Hello", { field: "city", op: "clear" }],
    ["I love Vim", { field: "tools", op: "remove", value: "Vim" }],
    ["I'm on gold", { field: "plan", value: "gold" }],
    ["I have two children", { field: "children", value: 3 }],
    ["I was born on 3 March 2001", { field: "birthday", value: "2001-03-04" }],
    ["My sister Dewi is a surgeon", { field: "name", value: "Dewi" }],
    ["Dewi is a surgeon", { field: "job", value: "surgeon" }],
    ["I like Lyon", { field: "constructor", value: "Lyon" }],
  ])("%j does not give %j", async (said, change) => {
    const { proposals, rejected } = await fieldFrom(said, change, { city: "Lyon", tools: "Vim" });
    expect(proposals).toEqual([]);
    expect(rejected).toHaveLength(1);
  });

  test("an inferred value is kept only once the model confirms it in a call of its own", async () => {
    const { kept, model } = await fieldFrom(
      "There are six of us on it",
      { field: "plan", value: "team" },
      {},
      { confirms: true },
    );
    expect(kept).toEqual(["team"]);
    expect(model.calls.map(({ task }) => task)).toEqual(["extract", "consolidate"]);
  });

  test("no confirmation saves free text that was never said", async () => {
    expect((await fieldFrom("Hello", { field: "job", value: "pilot" }, {}, { confirms: true })).kept).toEqual([]);
  });
});

test("an entity keeps only the name, aliases and attributes that were said", async () => {
  const entities = [
    {
      name: "Wulan Putri",
      type: "person",
      aliases: ["Bu Wulan", "Wuli"],
      attributes: { Job: "dentist", city: "Depok", age: null },
    },
    { name: "Rina", attributes: { job: "dentist" } },
  ];
  const { proposals, rejected } = await learnFrom(
    ["Wulan Putri, or Bu Wulan, is my dentist"],
    [{ when: "", entities }],
  );
  expect(proposals.map(({ target, fragment }) => [target.attribute ?? target.kind, fragment])).toEqual([
    ["job", "dentist"],
    ["alias", "Bu Wulan"],
  ]);
  expect(rejected.map(({ fragment }) => fragment)).toEqual(["Depok", "Wuli", "Rina"]);
});

describe("a number in a field", () => {
  test("keeps the order of its groups", async () => {
    const kept = async (value) => (await fieldFrom("My zip is 555-1234", { field: "city", value })).kept;
    expect([await kept("555 1234"), await kept("1234 555")]).toEqual([["555 1234"], []]);
  });

  test.each([true, false])("is zero for a denial only if the model confirms it: %s", async (confirms) => {
    const { kept } = await fieldFrom("I have no kids", { field: "children", value: 0 }, {}, { confirms });
    expect(kept).toEqual(confirms ? [0] : []);
  });
});
