import type { Edit, Fault } from "../proof.ts";

const noEqualText: Edit = ["engine/memories/slots.ts", "{ text_hash: textHash(text) }", '{ text_hash: "" }'];

export const mergingFaults: Fault[] = [
  {
    kind: "Updating one field blanks the others",
    proofs: [
      {
        guard: "null and [] change nothing",
        test: ["learn/faults.test.ts", "a partial update changes only its field"],
        edits: [
          ["learn/extract.ts", 'op !== "clear" && isEmpty(value)', "false"],
          ["learn/ground/profile.ts", 'if (change.op !== "clear" && isEmpty(change.value)) return merged([]);', ""],
          [
            "learn/ground/profile.ts",
            'if (change.op === "clear") return',
            'if (isEmpty(change.value)) return propose("clear");\nif (change.op === "clear") return',
          ],
        ],
      },
    ],
  },
  {
    kind: "A value grows past its schema and spoils the profile",
    proofs: [
      {
        guard: "the merged value must fit",
        test: [
          "learn/faults.test.ts",
          "a merge that outgrows its field is refused and reported, and the old value loads",
        ],
        edits: [
          ["learn/ground/profile.ts", "const fault = field.fault(", "const fault = false && field.fault("],
          ["engine/memories/claims.ts", "await checkFit(write, subject, claim);", ";"],
        ],
      },
    ],
  },
  {
    kind: "A replaced fact stays current",
    proofs: [
      {
        guard: "claims fold in the order said",
        test: ["learn/faults.test.ts", "the newest statement wins when they arrive %s"],
        example: "in reverse",
        edits: [["core/claim.ts", "return a.saidAt - b.saidAt || ", "return "]],
      },
      {
        guard: "the old turn is marked",
        test: ["learn/faults.test.ts", "the newest statement wins when they arrive %s"],
        example: "in order",
        edits: [["engine/search/found.ts", "quote.outdated)) hit.outdated = true", "quote.outdated));"]],
      },
    ],
  },
  {
    kind: "A repeat doubles a fact, or a contradiction changes nothing",
    proofs: [
      {
        guard: "a repeat joins its fact",
        test: ["learn/faults.test.ts", "a repeat is one fact and a contradiction makes it history, %i at a time"],
        edits: [
          ["learn/consolidate.ts", "twin ?? alike.find((other) => canRestate(text, other.text))", "undefined"],
          noEqualText,
        ],
      },
      {
        guard: "a contradiction replaces its fact",
        test: ["learn/faults.test.ts", "a repeat is one fact and a contradiction makes it history, %i at a time"],
        edits: [["learn/consolidate.ts", "[...chosen(answer?.conflicts), ...opposed]", "[]"]],
      },
    ],
  },
  {
    kind: "Facts that embed alike are merged",
    proofs: [
      {
        guard: "similarity only nominates",
        test: ["learn/faults.test.ts", "near twins stay two facts"],
        edits: [
          [
            "learn/consolidate.ts",
            "other.similar && sameWords(text, other.text) && canRestate(text, other.text)",
            "other.similar",
          ],
        ],
      },
    ],
  },
  {
    kind: "A related fact pushes out a true one",
    proofs: [
      {
        guard: "only a conflict retires a fact",
        test: ["learn/faults.test.ts", "an unrelated fact retires nothing, and a wrong replacement can be rolled back"],
        edits: [["learn/consolidate.ts", "chosen(answer?.conflicts)", "candidates"]],
      },
      {
        guard: "a rollback restores the old value",
        test: ["learn/faults.test.ts", "an unrelated fact retires nothing, and a wrong replacement can be rolled back"],
        edits: [["engine/memories/edit.ts", '{ op: "clear", restores, author', '{ op: "clear", author']],
      },
    ],
  },
  {
    kind: "One person stays two entities",
    proofs: [
      {
        guard: "a merge joins names and attributes",
        test: ["learn/faults.test.ts", "an entity split by spelling can be merged, and split again"],
        edits: [["engine/entities/edit.ts", "if (source !== target) await", "if (false) await"]],
      },
      {
        guard: "a merge can be undone",
        test: ["learn/faults.test.ts", "an entity split by spelling can be merged, and split again"],
        edits: [["engine/entities/edit.ts", 'await state(write, id, entityFields.mergedInto, { op: "clear" });', ""]],
      },
    ],
  },
  {
    kind: "Simultaneous repeats each make a fact",
    proofs: [
      {
        guard: "equal text is looked for at the moment of writing",
        test: ["guards/faults.test.ts", "makes one fact of simultaneous repeats from two processes"],
        edits: [noEqualText],
      },
      {
        guard: "a write holds its scope's lock",
        test: ["guards/faults.test.ts", "makes one fact of simultaneous repeats on many connections"],
        store: "PostgreSQL",
        edits: [["store/scopes.ts", "await lockScope(tx, { bank, key })", "await findScope(tx, bank, key)"]],
      },
    ],
  },
  {
    kind: "A restatement loses the date",
    proofs: [
      {
        guard: "the date carries over",
        test: ["learn/faults.test.ts", "an undated restatement keeps the date and both sources"],
        edits: [["core/claim.ts", "(replaces ? undefined : before.happenedOn)", "undefined"]],
      },
      {
        guard: "the first source still stands",
        test: ["learn/faults.test.ts", "an undated restatement keeps the date and both sources"],
        edits: [["core/claim.ts", "standing: [...kept, claim]", "standing: [claim]"]],
      },
    ],
  },
];
