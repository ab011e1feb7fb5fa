import { createMcpHandler } from "@modelcontextprotocol/server";
import { ScopedMemory } from "../api/handles/scoped-memory.ts";
import type { Transport } from "../api/transport.ts";
import { bankNameShape, defaultBank } from "../core/bank.ts";
import { IngatError } from "../core/errors.ts";
import { checkScope, type Scope } from "../core/scope.ts";
import { parse } from "../core/shapes.ts";
import { resolveRedaction } from "../engine/write/redaction.ts";
import { createMcpServer } from "./server.ts";

/** A request whose key, host and origin the server has already checked. */
export interface McpCaller {
  /** Has the key's rights, and conceals what a caller may not read of a failure. */
  transport: Transport;
  grant: { bank?: string; scope?: Scope; readOnly: boolean };
  /** Throws if the key does not reach this far. */
  authorize(reach: { access: "read"; bank: string; scope: Scope }): void;
  /** A POST's JSON. */
  body: unknown;
}

const parameters = ["scope", "alsoRead", "bank", "redact"];
const example = "/mcp?scope=user_id=ana";

/** Answers one request and keeps nothing, so any server behind a load balancer can take the next. */
export async function answerMcp(request: Request, { transport, grant, authorize, body }: McpCaller): Promise<Response> {
  const query = new URL(request.url).searchParams;
  const unknown = [...query.keys()].find((name) => !parameters.includes(name));
  if (unknown !== undefined) throw invalid(`The URL takes ${parameters.join(", ")}, and not "${unknown}".`);
  const bank = parse(bankNameShape, query.get("bank") ?? grant.bank ?? defaultBank, "The bank's name");
  const scope = query.has("scope") ? readScope(query.getAll("scope").join(",")) : grant.scope;
  if (!scope) throw invalid(`Say whose memory this is, as in ${example}, or use a key that is limited to a scope.`);
  const alsoRead = query.getAll("alsoRead").map(readScope);
  for (const each of [scope, ...alsoRead]) authorize({ access: "read", bank, scope: each });

  const redaction = query.get("redact") ?? "secrets";
  if (redaction !== "secrets" && redaction !== "none") throw invalid("`redact` in the URL is secrets or none.");
  const redact = redaction === "none" ? undefined : resolveRedaction(redaction);
  const memory = async () => new ScopedMemory(transport, bank, scope, { alsoRead });
  // No tool ever changes, so there is nothing to subscribe to and no stream to hold open.
  const handler = createMcpHandler(() => createMcpServer({ memory, readOnly: grant.readOnly, redact }), {
    maxSubscriptions: 0,
  });
  return handler.fetch(request, { parsedBody: body });
}

/** `repo=shop,user_id=ana`, as on the command line: a backslash keeps a comma in its value. */
function readScope(text: string): Scope {
  const pairs = text.split(/(?<!\\),/).map((pair) => pair.replaceAll("\\,", ",").split(/=(.*)/s, 2));
  const scope = Object.fromEntries(pairs);
  if (pairs.some(([key = "", value]) => !value || scope[key] !== value)) {
    throw invalid(`A scope in the URL is key=value pairs, each key once, as in ${example}.`);
  }
  return checkScope(scope);
}

function invalid(message: string): IngatError {
  return new IngatError("invalid_input", message);
}
