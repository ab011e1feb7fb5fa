import type { Runtime } from "../api/open.ts";
import type { Operation } from "../api/operation.ts";
import { operations } from "../api/operations/index.ts";
import type { OperationName, Request, Transport } from "../api/transport.ts";
import { bankNameShape } from "../core/bank.ts";
import { asIngatError, IngatError } from "../core/errors.ts";
import { authorize, concealedMessages, type Grant, permits } from "../core/grant.ts";
import { canonicalJson, isJsonObject, own } from "../core/json.ts";
import { checkScope, type Scope } from "../core/scope.ts";
import { parse } from "../core/shapes.ts";
import { type BankInfo, describeBank, requireBank } from "../engine/banks.ts";
import { publicError } from "./faults.ts";
import { collectionReads, readShared, requireShared } from "./shared-collections.ts";
import { visibleConfig, visibleResult } from "./visible.ts";

type Input = Record<string, unknown>;

/** The inputs that confine a bank's operation to some scopes. One that is not listed reaches the whole bank. */
const confinedBy: Partial<Record<OperationName, ("scope" | "containing")[]>> = {
  "scopes.forget": ["containing"],
  "scopes.search": ["containing"],
  export: ["scope", "containing"],
  settle: ["scope"],
  status: ["scope", "containing"],
  retry: ["scope", "containing"],
  relearn: ["scope"],
};

/** For a key with a scope limit, these list what lies within it. */
const listings: ReadonlySet<string> = new Set(["scopes", "changes"]);

/** Runs an operation if the grant allows all that it touches, and returns only what the grant may see. */
export async function sendAs(runtime: Runtime, grant: Grant, name: OperationName, request: Request): Promise<unknown> {
  const { bank } = request;
  const input: Input = isJsonObject(request.input) ? request.input : {};
  if (name === "open" && !permits(grant, { access: "admin", bank })) return join(runtime, grant, bank, input);
  if (listings.has(name) && grant.scope) {
    const containing = { ...grant.scope, ...optionalScope(input.containing) };
    authorize(grant, { access: "read", bank, scope: containing });
    return runtime.send(name, { ...request, input: { ...input, containing } });
  }
  if (collectionReads.has(name) && grant.scope) {
    authorize(grant, { access: "read", bank, scope: grant.scope });
    return readShared(runtime, grant.scope, name, { ...request, input });
  }
  authorizeOperation(grant, name, request, input);
  const collections = [input.collections ?? []].flat();
  if (grant.scope && collections.length > 0) await requireShared(runtime, bank, grant.scope, collections);
  return visibleResult(grant, name, await runtime.send(name, request));
}

/** Gives the handles a key's rights. The runtime stays open when it is closed. */
export function grantedTransport(runtime: Runtime, grant: Grant): Transport {
  return {
    report: runtime.report,
    close: async () => {},
    send: (name, request) =>
      sendAs(runtime, grant, name, request).catch((caught) => {
        const error = asIngatError(caught);
        if (error.code in concealedMessages) runtime.report(error);
        throw publicError(error);
      }),
  };
}

function optionalScope(scope: unknown): Scope | undefined {
  return scope === undefined ? undefined : checkScope(scope);
}

function authorizeOperation(grant: Grant, name: OperationName, { bank, scope }: Request, input: Input): void {
  const { level, access }: Operation = operations[name];
  if (level === "store") authorize(grant, { access });
  else if (!grant.scope) authorize(grant, { access, bank });
  else if (level === "scope") authorizeInScope(grant, name, { bank, scope: checkScope(scope) }, input);
  else if (name === "config") authorize(grant, { access, bank, scope: grant.scope });
  else {
    const named = (confinedBy[name] ?? []).map((field) => optionalScope(input[field])).filter(Boolean);
    if (named.length === 0) authorize(grant, { access, bank });
    for (const each of named) authorize(grant, { access, bank, scope: each });
  }
}

function authorizeInScope(grant: Grant, name: OperationName, where: { bank: string; scope: Scope }, input: Input) {
  const { bank } = where;
  authorize(grant, { access: operations[name].access, ...where });
  for (const other of [input.alsoRead ?? []].flat())
    authorize(grant, { access: "read", bank, scope: checkScope(other) });
  // Whether an id is taken would tell what another scope holds.
  if (name === "memories.create" && input.id !== undefined) {
    throw new IngatError(
      "forbidden",
      "A key that is limited to a scope may not choose ids, which the whole bank shares.",
    );
  }
}

/** `open` for a key that may not configure the bank: it succeeds when there is nothing to change. */
async function join({ engine }: Runtime, grant: Grant, bank: string, input: Input): Promise<BankInfo> {
  authorize(grant, { access: "read", bank, scope: grant.scope });
  const { profiles } = parse(operations.open.input, input, "open");
  const info = describeBank(await requireBank({ engine, bank: parse(bankNameShape, bank, "The bank's name") }));
  for (const [id, profile] of Object.entries(profiles)) {
    if (canonicalJson(profile) === canonicalJson(own(info.config.profiles, id))) continue;
    throw new IngatError("forbidden", `The bank does not have this schema for "${id}", and this key may not store it.`);
  }
  return { ...info, config: visibleConfig(grant, info.config) };
}
