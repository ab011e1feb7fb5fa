import { scriptedModel } from "../../src/testing/index.ts";

const text = { type: "string" };
const list = { type: "array", items: text };

export const profiles = {
  "user-profile": {
    type: "object",
    properties: {
      name: text,
      city: text,
      occupation: text,
      employer: text,
      languages: list,
      diet: text,
      allergies: list,
      age: { type: "integer" },
    },
  },
  "travel-preferences": { type: "object", properties: { seat: text, transport: text } },
};

const field = (field, value, quote, profile = "user-profile") => ({ profile, field, value, quote });

export const sampleModel = () =>
  scriptedModel(
    [
      {
        when: "I'm Ana",
        fields: [
          field("name", "Ana", "I'm Ana"),
          field("occupation", "structural engineer", "a structural engineer"),
          field("city", "Bandung", "I live in Bandung"),
        ],
      },
      {
        when: "speak Indonesian",
        fields: [field("languages", ["Indonesian", "English"], "I speak Indonesian and English")],
      },
      {
        when: "allergic to peanuts",
        facts: [{ text: "I am allergic to peanuts", topics: ["personal_details"] }],
        fields: [field("diet", "vegetarian", "I'm vegetarian"), field("allergies", ["peanuts"], "allergic to peanuts")],
      },
      {
        when: "settled in Paris",
        fields: [field("city", "Paris", "I've settled in Paris"), field("employer", "Pontis", "my job at Pontis")],
      },
      {
        when: "window seat",
        fields: [
          field("seat", "window", "a window seat", "travel-preferences"),
          field("transport", "train", "I always take the train", "travel-preferences"),
        ],
      },
      {
        when: "moved to Lyon",
        facts: [{ text: "I moved to Lyon", quote: "I moved to Lyon last week", topics: ["personal_details"] }],
        fields: [field("city", "Lyon", "I moved to Lyon last week")],
      },
      {
        when: "My sister Maya",
        entities: [{ name: "Maya", type: "person", attributes: { occupation: "dentist" } }],
      },
      // The second fact is not in the turn, so it is rejected.
      { when: "own a kayak", facts: ["I own a kayak", "I own a yacht named Marguerite"] },
      { when: "refuse this", reply: "No." },
    ],
    { id: "a scripted model" },
  );

const conversations = [
  [
    "first-chat",
    "2025-02-03T09:12:00Z",
    "Welcome! Tell me a little about yourself.",
    "I'm Ana, a structural engineer. I live in Bandung for now.",
    "Which languages shall I use?",
    "I speak Indonesian and English.",
    "Anything to know when I suggest restaurants?",
    "I'm vegetarian, and I am allergic to peanuts.",
  ],
  [
    "new-job",
    "2025-09-18T17:40:00Z",
    "How did the move go?",
    "Well! I've settled in Paris and my job at Pontis starts on Monday.",
    "How do you like to travel?",
    "I always take the train, in a window seat.",
  ],
  [
    "dinner-plans",
    "2026-05-11T18:05:00Z",
    "Shall I book the usual place near Bastille?",
    "Not any more, I moved to Lyon last week. Find me something there.",
    "For how many?",
    "Two. My sister Maya is visiting; she is a dentist.",
  ],
];

/** A made-up person who moves twice, among a few other scopes. */
export async function addSample(memory) {
  const ana = memory.scope({ user_id: "ana" });
  for (const [session, time, ...turns] of conversations)
    await ana.remember(turns.map((text, index) => ({ text, session, time, role: index % 2 ? "user" : "assistant" })));
  await ana.procedures.create({
    name: "Book a restaurant",
    when: "Ana asks for a table",
    steps: ["Check the menu for vegetarian dishes", "Ask the kitchen about peanuts", "Send the confirmation"],
  });
  for (const scope of [
    { user_id: "budi" },
    { user_id: "chloe" },
    { user_id: "ana", repo: "shop" },
    { agent: "triage" },
  ])
    await memory.scope(scope).record("Hello.", { learn: false });
  return ana;
}
