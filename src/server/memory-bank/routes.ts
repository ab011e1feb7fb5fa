import type { Access } from "../../api/operation.ts";
import { createMemoryBank, deleteBank, getBank, listBanks, updateBank } from "./banks.ts";
import { type BankCall, type Call, enterBank } from "./call.ts";
import { getBankOperation, getOperation } from "./get-operation.ts";
import { generateMemories } from "./learning/generate.ts";
import { ingestEvents } from "./learning/ingest.ts";
import { getMemory, listMemories, retrieveMemories, retrieveProfiles } from "./memories/read.ts";
import { getRevision, listRevisions, rollBackMemory } from "./memories/revisions.ts";
import { createMemory, purgeMemories, removeMemory, updateMemory } from "./memories/write.ts";
import { appendEvent, listEvents } from "./sessions/events.ts";
import { createSession, deleteSession, getSession, listSessions, patchSession } from "./sessions/sessions.ts";

export interface Route {
  access: Access;
  run(call: Call): Promise<object>;
}

/** The key is checked against the bank and the access before `run`, which checks each scope that it touches. */
function inBank(access: Access, run: (call: BankCall) => object | Promise<object>): Route {
  return { access, run: async (call) => run(await enterBank(call)) };
}

/** By verb and pattern. `banks` stands for `reasoningEngines` and for `memoryBanks`. */
export const routes: Record<string, Route> = {
  "POST banks": { access: "admin", run: createMemoryBank },
  "GET banks": { access: "read", run: listBanks },
  "GET banks/{}": inBank("read", getBank),
  "PATCH banks/{}": inBank("admin", updateBank),
  "DELETE banks/{}": inBank("admin", deleteBank),
  "GET banks/{}/operations/{}": { access: "read", run: getBankOperation },

  "POST banks/{}:ingestEvents": inBank("write", ingestEvents),
  "POST banks/{}/memories:ingestEvents": inBank("write", ingestEvents),
  "POST banks/{}/memories:generate": inBank("write", generateMemories),
  "POST banks/{}/memories:retrieve": inBank("read", retrieveMemories),
  "POST banks/{}/memories:retrieveProfiles": inBank("read", retrieveProfiles),
  "POST banks/{}/memories:purge": inBank("write", purgeMemories),
  "POST banks/{}/memories": inBank("write", createMemory),
  "GET banks/{}/memories": inBank("read", listMemories),
  "GET banks/{}/memories/{}": inBank("read", getMemory),
  "PATCH banks/{}/memories/{}": inBank("write", updateMemory),
  "DELETE banks/{}/memories/{}": inBank("write", removeMemory),
  "POST banks/{}/memories/{}:rollback": inBank("write", rollBackMemory),
  "GET banks/{}/memories/{}/revisions": inBank("read", listRevisions),
  "GET banks/{}/memories/{}/revisions/{}": inBank("read", getRevision),
  "GET banks/{}/memories/{}/operations/{}": inBank("read", getOperation),

  "POST banks/{}/sessions": inBank("write", createSession),
  "GET banks/{}/sessions": inBank("read", listSessions),
  "GET banks/{}/sessions/{}": inBank("read", getSession),
  "PATCH banks/{}/sessions/{}": inBank("write", patchSession),
  "DELETE banks/{}/sessions/{}": inBank("write", deleteSession),
  "POST banks/{}/sessions/{}:appendEvent": inBank("write", appendEvent),
  "GET banks/{}/sessions/{}/events": inBank("read", listEvents),
  "GET banks/{}/sessions/{}/operations/{}": inBank("read", getOperation),
};
