import type { Edit, Fault } from "../proof.ts";

const rawText: Edit = ["core/shapes.ts", "textLength).overwrite(storable)", "textLength)"];

export const recallFaults: Fault[] = [
  {
    kind: "Turns with one timestamp are shuffled",
    proofs: [
      {
        guard: "the order of arrival settles ties",
        test: ["engine/events.test.ts", "returns turns that share a timestamp in the order written"],
        edits: [["store/events.ts", '.orderBy("sequence", "desc")', '.orderBy("id")']],
      },
    ],
  },
  {
    kind: "Keyword search works only in English",
    proofs: [
      {
        guard: "unspaced scripts are cut into words",
        test: [
          "recall/search.test.ts",
          "finds words in any script, with or without accents and endings, with no embedder",
        ],
        edits: [["recall/text/words.ts", "words.flatMap(cut)", "words"]],
      },
      {
        guard: "accents are folded",
        test: [
          "recall/search.test.ts",
          "finds words in any script, with or without accents and endings, with no embedder",
        ],
        edits: [["recall/text/analyse.ts", "foldAccents(word)", "word"]],
      },
    ],
  },
  {
    kind: "Another embedder is accepted in silence",
    proofs: [
      {
        guard: "the width is compared",
        test: ["recall/embedders.test.ts", "is remembered: another one is refused, with the command that changes it"],
        edits: [["engine/search/vector-space.ts", " && stored.dimensions === dimensions", ""]],
      },
      {
        guard: "the model is compared",
        test: ["recall/embedders.test.ts", "is remembered: another one is refused, with the command that changes it"],
        edits: [["engine/search/vector-space.ts", "stored.id === id && ", ""]],
      },
    ],
  },
  {
    kind: "What was learned or edited cannot be found",
    proofs: [
      {
        guard: "every change to a memory is indexed",
        test: ["guards/faults.test.ts", "finds a word in a turn, a fact, a summary and an edited fact"],
        edits: [
          [
            "engine/memories/refold.ts",
            "if (!isInternal(row)) await write.engine.index.put(",
            "if (false) await write.engine.index.put(",
          ],
        ],
      },
    ],
  },
  {
    kind: "A large user crowds a small one out of the results",
    proofs: [
      {
        guard: "each scope is searched alone",
        test: ["recall/cache.test.ts", "equals exact search, for a small user beside a large one too"],
        edits: [["store/search/entries.ts", "where scope_pk = ", "where 0 < "]],
      },
    ],
  },
  {
    kind: "A window parts a tool call from its results",
    proofs: [
      {
        guard: "no cut falls between them",
        test: ["lifecycle/window.test.ts", "keeps parallel calls and their results together, at every budget"],
        edits: [["engine/sessions/cuts.ts", "cuts.fill(false, first + 1, index + 1);", ""]],
      },
    ],
  },
  {
    kind: "A NUL or half a surrogate pair upsets the database",
    proofs: [
      {
        guard: "text is made storable for SQLite",
        test: [
          "engine/events.test.ts",
          "stores a NUL or a lone surrogate as U+FFFD in text, exactly in JSON, and refuses it in a name",
        ],
        edits: [rawText],
      },
      {
        guard: "text is made storable for PostgreSQL",
        test: [
          "engine/events.test.ts",
          "stores a NUL or a lone surrogate as U+FFFD in text, exactly in JSON, and refuses it in a name",
        ],
        store: "PostgreSQL",
        edits: [rawText],
        symptom: /invalid byte sequence/,
      },
    ],
  },
];
