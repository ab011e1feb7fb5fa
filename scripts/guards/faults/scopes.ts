import type { Fault } from "../proof.ts";

export const scopeFaults: Fault[] = [
  {
    kind: "Lookalike scopes see each other",
    proofs: [
      {
        guard: "a scope's key is compared exactly",
        test: ["engine/events.test.ts", "match exactly or not at all"],
        edits: [["store/search/versions.ts", "and key = ", "and key like "]],
      },
    ],
  },
  {
    kind: "Metadata hands a memory to someone else",
    proofs: [
      {
        guard: "only its row's scope owns a memory",
        test: ["engine/events.test.ts", "are not changed by metadata"],
        edits: [
          [
            "engine/memories/edit.ts",
            "row.scope_pk !== scope.pk ||",
            "(JSON.parse(row.metadata).user_id ?? JSON.parse(scope.key).user_id) !== JSON.parse(scope.key).user_id ||",
          ],
          [
            "engine/memories/edit.ts",
            "await existingScope(ref), id,",
            "(await existingScope(ref)) ?? { bank: ref.bank, key: JSON.stringify(ref.scope) }, id,",
          ],
        ],
      },
    ],
  },
  {
    kind: "Simultaneous writes land with the wrong tenant",
    proofs: [
      {
        guard: "each job carries its own scope",
        test: ["engine/queue.test.ts", "keeps interleaved tenants apart when the model answers out of order"],
        edits: [
          [
            "engine/queue/job-run.ts",
            "const { store } = engine;",
            "const { store } = engine; engine.latest = scope.pk;",
          ],
          [
            "engine/queue/job-run.ts",
            "checked(await lockScope(tx, { pk: scope.pk }))",
            "await lockScope(tx, { pk: engine.latest })",
          ],
          ["engine/learning/commit.ts", "event.scope_pk === scope.pk", "true"],
        ],
      },
    ],
  },
  {
    kind: "Two users' namesakes are one entity",
    proofs: [
      {
        guard: "entities are looked up within the scope",
        test: ["learn/faults.test.ts", "namesakes in two scopes are two entities"],
        edits: [["store/memories.ts", "{ scope_pk: scopePk, ...match }", "match"]],
      },
    ],
  },
];
