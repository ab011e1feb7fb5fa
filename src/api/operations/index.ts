import { bankOperations } from "./banks.ts";
import { changeOperations } from "./changes.ts";
import { conversationOperations } from "./conversation.ts";
import { entityOperations } from "./entities.ts";
import { erasureOperations } from "./erasure.ts";
import { eventOperations } from "./events.ts";
import { knowledgeOperations } from "./knowledge.ts";
import { lifecycleOperations } from "./lifecycle.ts";
import { memoryOperations } from "./memories.ts";
import { procedureOperations } from "./procedures.ts";
import { profileOperations } from "./profiles.ts";
import { queueOperations } from "./queue.ts";
import { recallOperations } from "./recall.ts";
import { sessionOperations } from "./sessions.ts";
import { transferOperations } from "./transfer.ts";
import { valueOperations } from "./values.ts";

/** Everything that Ingat does, by name. */
export const operations = {
  ...eventOperations,
  ...recallOperations,
  ...profileOperations,
  ...memoryOperations,
  ...entityOperations,
  ...conversationOperations,
  ...sessionOperations,
  ...procedureOperations,
  ...lifecycleOperations,
  ...knowledgeOperations,
  ...valueOperations,
  ...transferOperations,
  ...erasureOperations,
  ...changeOperations,
  ...queueOperations,
  ...bankOperations,
};

export type Operations = typeof operations;
