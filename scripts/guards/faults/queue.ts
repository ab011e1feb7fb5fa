import type { Fault } from "../proof.ts";

export const queueFaults: Fault[] = [
  {
    kind: "A lone message waits for ever",
    proofs: [
      {
        guard: "it is indexed as it is recorded",
        test: ["engine/queue.test.ts", "learns after the idle time, across a restart"],
        edits: [
          [
            "engine/record.ts",
            "if (rows.length > 0) await write.engine.index.put(",
            "if (false) await write.engine.index.put(",
          ],
        ],
      },
      {
        guard: "its job falls due when the scope goes idle",
        test: ["engine/queue.test.ts", "learns after the idle time, across a restart"],
        edits: [["engine/queue/enqueue.ts", "durationMs(rule.idle)", "dayMs"]],
      },
    ],
  },
  {
    kind: "A cut-off reply passes for an empty one",
    proofs: [
      {
        guard: "an unfinished object is a failure",
        test: ["learn/faults.test.ts", "a cut-off reply is a visible failure, and the retry loses nothing"],
        edits: [
          ["learn/reply.ts", '  }\n  throw badReply("was cut off");', "  }\n  return text.length;"],
          ["learn/reply.ts", "if (!found) throw", "if (!found) return {};\nif (!found) throw"],
        ],
      },
    ],
  },
  {
    kind: "The user waits on a broken model",
    proofs: [
      {
        guard: "recording only queues the learning",
        test: ["guards/faults.test.ts", "records and builds a context while the model %s"],
        example: "503",
        edits: [
          ["engine/record.ts", "engine.worker.expect(recording.job)", "await engine.worker.finish([recording.job])"],
        ],
        symptom: /learning failed. 503/,
      },
    ],
  },
  {
    kind: "A message past the model's window is never learned",
    proofs: [
      {
        guard: "it is cut to fit",
        test: ["learn/faults.test.ts", "one huge message is split, learned and recalled within budget"],
        edits: [["learn/passages.ts", "passages.flatMap((passage) => cut(passage, budget))", "passages"]],
        symptom: /window of \d+ tokens/,
      },
      {
        guard: "a context shows the part that answers",
        test: ["recall/context.test.ts", "shows the part of a huge message that answers, within the budget"],
        edits: [["recall/context/excerpt.ts", "bestPlace(text, query) ?? Math.floor(text.length * focus)", "0"]],
      },
    ],
  },
  {
    kind: "A worker that was given up on writes anyway",
    proofs: [
      {
        guard: "a commit checks its lease",
        test: ["guards/faults.test.ts", "stores nothing from a worker whose job was taken over"],
        edits: [["engine/queue/job-run.ts", "now?.lease !== scope.lease || ", ""]],
      },
    ],
  },
];
