import type { Fault } from "../proof.ts";

export const erasureFaults: Fault[] = [
  {
    kind: "An erasure takes other people's data",
    proofs: [
      {
        guard: "only the named scope is deleted",
        test: ["lifecycle/erasure.test.ts", "takes one scope and no more, and refuses an empty one"],
        edits: [["store/scopes.ts", 'deleteFrom("scopes").where("pk", "=", pk)', 'deleteFrom("scopes")']],
      },
      {
        guard: "an empty scope is refused",
        test: ["lifecycle/erasure.test.ts", "takes one scope and no more, and refuses an empty one"],
        edits: [["core/scope.ts", "Object.keys(scope).length > 0", "true"]],
      },
    ],
  },
  {
    kind: "Erased text lives on in what came of it",
    proofs: [
      {
        guard: "a job in flight starts again",
        test: ["lifecycle/erasure.test.ts", "reaches a turn while its %s call is in flight"],
        example: "extract",
        edits: [["engine/queue/job-run.ts", " || now.erasures !== scope.erasures", ""]],
      },
      {
        guard: "its claims are withdrawn",
        test: ["lifecycle/erasure.test.ts", "reaches a turn while its %s call is in flight"],
        example: "summarize",
        edits: [["engine/erasure/erase.ts", "await withdrawClaims(write, plan.revisions);", ""]],
      },
      {
        guard: "it leaves the index",
        test: ["lifecycle/erasure.test.ts", "reaches a turn while its %s call is in flight"],
        example: "extract",
        edits: [["engine/erasure/erase.ts", "await engine.index.remove(tx, scope.pk, { events });", ""]],
      },
    ],
  },
  {
    kind: "One process still finds what another erased",
    proofs: [
      {
        guard: "caches are checked against the store",
        test: ["lifecycle/erasure.test.ts", "is seen by another process's next search"],
        edits: [
          ["engine/search/shelf-cache.ts", "cached.version === state.version && ", ""],
          ["store/search/found.ts", "return store.query<Row>(", "return store[select + pks] ??= store.query<Row>("],
        ],
      },
    ],
  },
  {
    kind: "A resent conversation brings an erased turn back",
    proofs: [
      {
        guard: "erased ids are remembered",
        test: ["lifecycle/erasure.test.ts", "keeps a turn erased when the conversation is sent again"],
        edits: [["engine/record.ts", "erased.has(row.id) || ", ""]],
      },
    ],
  },
  {
    kind: "Erasing a person skips one of their scopes",
    proofs: [
      {
        guard: "every scope with the pairs is taken",
        test: ["lifecycle/erasure.test.ts", "finds a person in every scope, as its dry run said"],
        edits: [
          [
            "engine/erasure/forget.ts",
            "await scopesContaining(tx, ref.bank, containing)",
            "(await scopesContaining(tx, ref.bank, containing)).filter(({ key }) => key === scopeKey(containing))",
          ],
        ],
      },
    ],
  },
];
