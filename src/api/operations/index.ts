import { bankOperations } from "./banks.ts";
import { entityOperations } from "./entities.ts";
import { erasureOperations } from "./erasure.ts";
import { eventOperations } from "./events.ts";
import { memoryOperations } from "./memories.ts";
import { profileOperations } from "./profiles.ts";
import { queueOperations } from "./queue.ts";
import { recallOperations } from "./recall.ts";

/** Everything that Ingat does, by name. */
export const operations = {
  ...eventOperations,
  ...recallOperations,
  ...profileOperations,
  ...memoryOperations,
  ...entityOperations,
  ...erasureOperations,
  ...queueOperations,
  ...bankOperations,
};

export type Operations = typeof operations;
