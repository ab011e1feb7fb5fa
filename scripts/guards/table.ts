import { erasureFaults } from "./faults/erasure.ts";
import { groundingFaults } from "./faults/grounding.ts";
import { mergingFaults } from "./faults/merging.ts";
import { queueFaults } from "./faults/queue.ts";
import { recallFaults } from "./faults/recall.ts";
import { scopeFaults } from "./faults/scopes.ts";

/** The kinds of fault that agent memories are known for, each with what prevents it here. */
export const faults = [
  ...scopeFaults,
  ...erasureFaults,
  ...groundingFaults,
  ...mergingFaults,
  ...queueFaults,
  ...recallFaults,
];
