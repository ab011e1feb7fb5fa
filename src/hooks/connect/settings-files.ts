import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { IngatError, messageOf } from "../../core/errors.ts";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";

// Each function takes a file's text and returns its new text. An empty text is a file that does not exist.

/** The name of the MCP server in a host's settings. */
const serverName = "ingat";

/** Ingat's hook, however it is started: by name, through npx, or by the path of its script. */
const ownHook = /(?:\bingat(?:@\S+|\.cmd)?|ingat.*main\.js)["']? hook\b/i;

const refuse = (reason: string) => new IngatError("invalid_input", reason);

/** Replaces Ingat's hooks with `handlers`, by event. `script` is this installation's path. */
export function withHooks(text: string, handlers: Record<string, JsonObject>, script: string): string {
  const isOwn = (handler: Json) => {
    const command = isJsonObject(handler) ? String(handler.command) : "";
    return ownHook.test(command) || (command.includes(script) && /["' ]hook\b/.test(command));
  };
  return editJson(text, "hooks", (hooks) => {
    for (const event of new Set([...Object.keys(hooks), ...Object.keys(handlers)])) {
      const groups = hooks[event] ?? [];
      const wanted = handlers[event];
      if (!Array.isArray(groups)) {
        if (wanted) throw refuse(`"hooks.${event}" is not a list.`);
        continue;
      }
      const edited = replaceHandler(groups, isOwn, wanted);
      if (edited.length > 0) hooks[event] = edited;
      else if (groups.length > 0) delete hooks[event];
    }
  });
}

/** Ingat's handler keeps its place and its matcher, and others in its group stay. */
function replaceHandler(groups: Json[], isOwn: (handler: Json) => boolean, wanted: JsonObject | undefined): Json[] {
  const unplaced = wanted ? [wanted] : [];
  const kept = groups.flatMap((group) => {
    if (!isJsonObject(group) || !Array.isArray(group.hooks) || !group.hooks.some(isOwn)) return [group];
    const hooks = group.hooks.flatMap((handler) => (isOwn(handler) ? unplaced.splice(0) : [handler]));
    return hooks.length > 0 ? [{ ...group, hooks }] : [];
  });
  return unplaced.length > 0 ? [...kept, { hooks: unplaced }] : kept;
}

/** What the user added to the server's entry, such as `env`, stays. */
export function withJsonServer(text: string, server: JsonObject | undefined): string {
  return editJson(text, "mcpServers", (servers) => {
    if (server) servers[serverName] = { ...(servers[serverName] as JsonObject), ...server };
    else delete servers[serverName];
  });
}

function editJson(text: string, key: string, edit: (member: JsonObject) => void): string {
  const settings = readJson(text);
  const before = settings[key] ?? {};
  if (!isJsonObject(before)) throw refuse(`"${key}" is not an object.`);
  const after = structuredClone(before);
  edit(after);
  if (isDeepStrictEqual(before, after)) return text;
  if (Object.keys(after).length > 0) settings[key] = after;
  else delete settings[key];
  if (Object.keys(settings).length === 0) return "";
  const json = JSON.stringify(settings, null, /^[ \t]+(?=")/m.exec(text)?.[0] ?? 2);
  return `${json}\n`.replaceAll("\n", lineEndOf(text));
}

function readJson(text: string): JsonObject {
  let value: unknown;
  try {
    value = JSON.parse(text.trim() || "{}");
  } catch (error) {
    throw refuse(`It is not valid JSON: ${messageOf(error)}`);
  }
  if (!isJsonObject(value)) throw refuse("It does not hold a JSON object.");
  return value;
}

/** A table of the server, up to the next table or the comment before that. */
const ownTable = new RegExp(
  String.raw`(?:^\r?\n)?^[ \t]*\[\s*mcp_servers\s*\.\s*(["']?)${serverName}\1\s*(?:\.[^\]\n]*)?\][^\n]*\n?(?:(?:[ \t]*(?:#[^\n]*)?\r?\n)*[ \t]*[^\s#[][^\n]*\n?)*`,
  "gm",
);

/** The text is edited, not written anew, so that comments and layout stay. */
export function withTomlServer(text: string, server: JsonObject | undefined): string {
  const before = readToml(text);
  const wanted = server && { ...before.own, ...server };
  if (isDeepStrictEqual(before.own, wanted)) return text;
  const table = wanted ? stringify({ mcp_servers: { [serverName]: wanted } }).trim() : "";
  const rest = text.replace(ownTable, "");
  const gap = rest === "" ? "" : rest.endsWith("\n") ? "\n" : "\n\n";
  const edited = table ? rest + `${gap}${table}\n`.replaceAll("\n", lineEndOf(text)) : rest;
  if (!holds(edited, { ...before, own: wanted }))
    throw refuse(`Its MCP servers are written in a form that is not safe to edit. Write each as [mcp_servers.NAME].`);
  return edited;
}

function holds(text: string, expected: ReturnType<typeof readToml>): boolean {
  try {
    return isDeepStrictEqual(readToml(text), expected);
  } catch {
    return false;
  }
}

function readToml(text: string): { own: JsonObject | undefined; others: JsonObject; rest: JsonObject } {
  try {
    const read = JSON.stringify(parse(text.trimStart(), { integersAsBigInt: "asNeeded" }), (_, value) =>
      typeof value === "bigint" ? String(value) : value,
    );
    const { mcp_servers: { [serverName]: own, ...others } = {} as Record<string, never>, ...rest } = JSON.parse(read);
    return { own, others, rest };
  } catch (error) {
    if (error instanceof TomlError) throw refuse(`Line ${error.line} is not valid TOML.`);
    throw error;
  }
}

const lineEndOf = (text: string) => (text.includes("\r\n") ? "\r\n" : "\n");
