import { scopeOf } from "../../engine/scopes.ts";
import { notFound, operationError } from "../../memory-bank/errors.ts";
import { child } from "../../memory-bank/path.ts";
import { findBankByEither } from "../../store/memory-bank/banks.ts";
import { findOperation } from "../../store/memory-bank/operations.ts";
import { authorize } from "../grant.ts";
import { deletionId, deletionName, showBank } from "./banks.ts";
import { type BankCall, type Call, enterBank, enterScope, reaches } from "./call.ts";
import { followLearning } from "./learning/follow.ts";
import { findMemory, showMemory } from "./memories/show.ts";
import { finished, type Operation, type Outcome, operationName, ownerOf } from "./operations.ts";
import { findSession, showSession } from "./sessions/show.ts";

/** A bank's deletion leaves no row, so its operation is answered from the bank's absence. */
export async function getBankOperation(call: Call): Promise<Operation> {
  const [bank = "", id] = call.path.ids;
  if (id !== deletionId || (await findBankByEither(call.engine.store.db, bank)))
    return getOperation(await enterBank(call));
  authorize(call.grant, { access: "read", bank });
  return finished(deletionName(call), "delete");
}

export async function getOperation(call: BankCall): Promise<Operation> {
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
    return (await followLearning(call, enterScope(call, scope), name, outcome, call.patience.pollMs)).operation;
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
