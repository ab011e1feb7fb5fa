import type { Edit, Fault } from "../proof.ts";

const anyQuote: Edit = [
  "learn/ground/support.ts",
  "findExcerpts(citations, window);",
  "findExcerpts(citations, window) ?? citations.map(({ text }) => ({ passage: { ...window.at(-1), text }, start: 0, end: text.length }));",
];
const anyWords: Edit = ["learn/ground/support.ts", "if (missing) return", "if (false) return"];

export const groundingFaults: Fault[] = [
  {
    kind: "Facts are made up, or learned from their own recall",
    proofs: [
      {
        guard: "the quote must be in the conversation",
        test: ["learn/faults.test.ts", "a fact needs a quote that supports it"],
        edits: [anyQuote],
      },
      {
        guard: "the fact's words must be in the quote",
        test: ["learn/faults.test.ts", "a fact needs a quote that supports it"],
        edits: [anyWords],
      },
      {
        guard: "a recalled block is not read",
        test: ["learn/faults.test.ts", "a context sent back in 20 times creates nothing"],
        edits: [["learn/passages.ts", "recalledSpans(text);", "[];"]],
      },
    ],
  },
  {
    kind: "A system prompt is remembered as the user's words",
    proofs: [
      {
        guard: "only the user's turns support a fact",
        test: ["learn/faults.test.ts", "instructions are not stored as the user's"],
        edits: [
          ["engine/learning/enqueue.ts", '(event.role === "user" || event.role === "assistant")', "true"],
          ["learn/passages.ts", '(role === "user" || role === "assistant")', "true"],
          [
            "learn/ground/evidence.ts",
            'return passage.event.role === "user";',
            'return passage.event.role !== "assistant";',
          ],
        ],
      },
    ],
  },
  {
    kind: "A fact is stored in translation",
    proofs: [
      {
        guard: "a translated quote is not found",
        test: ["learn/faults.test.ts", "a fact stays in its language"],
        edits: [anyQuote],
      },
      {
        guard: "translated words are not in the quote",
        test: ["learn/faults.test.ts", "a fact stays in its language"],
        edits: [anyWords],
      },
    ],
  },
  {
    kind: "A relative's details fill the user's profile",
    proofs: [
      {
        guard: "whom a clause is about is checked",
        test: ["learn/faults.test.ts", "someone else's details do not become the user's"],
        edits: [["learn/ground/doubts.ts", 'said.about === "other" && personal(claimed)', "false"]],
      },
    ],
  },
  {
    kind: "Saying so changes a protected field",
    proofs: [
      {
        guard: "no model writes a read-only field",
        test: ["learn/faults.test.ts", "the user cannot talk their way into a read-only field"],
        edits: [
          ["learn/ground/profile.ts", "if (field.readOnly) return", "if (false) return"],
          ["engine/learning/targets.ts", "if (field?.readOnly) throw", "if (false) throw"],
        ],
      },
    ],
  },
  {
    kind: '"Yesterday" is counted from the import',
    proofs: [
      {
        guard: "dates are reckoned from the event's time",
        test: ["learn/faults.test.ts", "%j sent at %s is dated %s"],
        example: "parcel",
        edits: [["learn/language/dates.ts", "formatTime(said.ms, said.offset)", "formatTime(Date.now(), said.offset)"]],
      },
    ],
  },
  {
    kind: '"Tomorrow" is counted in UTC',
    proofs: [
      {
        guard: "dates are reckoned in the event's zone",
        test: ["learn/faults.test.ts", "%j sent at %s is dated %s"],
        example: "Dentist",
        edits: [["learn/language/dates.ts", "formatTime(said.ms, said.offset)", "formatTime(said.ms, 0)"]],
      },
    ],
  },
  {
    kind: "A chatty reply cannot be parsed",
    proofs: [
      {
        guard: "the object is found by its structure",
        test: ["learn/faults.test.ts", "prose around the JSON, and a fence inside it, do no harm"],
        edits: [
          [
            "learn/reply.ts",
            "text.slice(match.index, opening.lastIndex)",
            'text.slice(text.indexOf("{"), text.lastIndexOf("}") + 1)',
          ],
        ],
        symptom: /holds no JSON object/,
      },
    ],
  },
];
