import { type Access, authorize } from "../core/grant.ts";
import { own } from "../core/json.ts";
import { findBankByEither } from "../store/memory-bank/banks.ts";
import { findOperation } from "../store/memory-bank/operations.ts";
import { scopeOf } from "../store/scopes.ts";
import {
  createMemoryBank,
  deleteBank,
  deletionId,
  deletionName,
  getBank,
  listBanks,
  showBank,
  updateBank,
} from "./banks.ts";
import { type BankCall, type Call, enterBank, enterScope, reaches } from "./call.ts";
import { notFound, operationError } from "./format/errors.ts";
import { child, parsePath, type ResourcePath } from "./format/path.ts";
import { generateMemories, ingestEvents } from "./generate.ts";
import { findMemory, getMemory, listMemories, retrieveMemories, retrieveProfiles, showMemory } from "./memories.ts";
import { createMemory, purgeMemories, removeMemory, updateMemory } from "./memory-edits.ts";
import { finished, type Operation, type Outcome, operationName, ownerOf } from "./operations.ts";
import { followLearning } from "./progress.ts";
import { getRevision, listRevisions, rollBackMemory } from "./revisions.ts";
import {
  appendEvent,
  createSession,
  deleteSession,
  findSession,
  getSession,
  listEvents,
  listSessions,
  patchSession,
  showSession,
} from "./sessions.ts";

interface Route {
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

export function findRoute(method: string, pathname: string): { path: ResourcePath; route: Route } {
  const path = parsePath(pathname);
  const route = path && own(routes, `${method} ${path.pattern}`);
  if (!path || !route) throw notFound(`${method} route at this path in the Memory Bank API`);
  return { path, route };
}

/** A bank's deletion leaves no row, so its operation is answered from the bank's absence. */
async function getBankOperation(call: Call): Promise<Operation> {
  const [bank = "", id] = call.path.ids;
  if (id !== deletionId || (await findBankByEither(call.engine.store.db, bank)))
    return getOperation(await enterBank(call));
  authorize(call.grant, { access: "read", bank });
  return finished(deletionName(call), "delete");
}

async function getOperation(call: BankCall): Promise<Operation> {
  const { engine, grant, bank, path } = call;
  const id = path.ids.at(-1) ?? "";
  const parent = path.ids.length > 2 ? child(path.pattern.split("/")[2] ?? "", path.ids[1] ?? "") : "";
  const row = await findOperation(engine.store.db, bank, id);
  const scope = row?.key ? scopeOf({ key: row.key }) : undefined;
  const visible = scope ? reaches(call, scope) : !grant.scope || row?.owner === ownerOf(call);
  if (!row || !visible || row.parent !== parent) throw notFound(`operation "${id}"`);

  const name = operationName(call, parent, id);
  const outcome: Outcome = JSON.parse(row.outcome);
  if (outcome.kind === "learning" && scope) {
    return (await followLearning(call, enterScope(call, scope), name, outcome, call.waits.pollMs)).operation;
  }
  const response = await responseTo(call, outcome);
  return response
    ? finished(name, outcome.kind, response)
    : { name, done: true, error: operationError(notFound(`${outcome.kind} "${path.ids[1]}" any more`)) };
}

/** The resource as it is now. Undefined when it has gone since. */
async function responseTo(call: BankCall, outcome: Outcome): Promise<object | undefined> {
  switch (outcome.kind) {
    case "bank":
      return showBank(call);
    case "purge":
      return { purgeCount: outcome.count };
    case "memory": {
      const memory = await findMemory(call);
      return memory?.value ? showMemory(call, memory) : undefined;
    }
    case "session": {
      const session = await findSession(call);
      return session && showSession(call, session);
    }
    default:
      return {};
  }
}
