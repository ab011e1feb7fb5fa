import { agentEvent, type HookEvent, messageId } from "../../core/coding-agent/events.ts";
import { projectScope } from "../../core/coding-agent/scopes.ts";
import { digest } from "../../core/ids.ts";
import { canonicalJson, isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import type { Scope } from "../../core/scope.ts";
import { parseTime } from "../../core/time.ts";
import { fromJsonText } from "../reading/fields.ts";
import { objectIn, objectsIn, textIn, textsIn } from "../reading/loose.ts";
import type { Notes } from "../reading/notes.ts";
import type { Reading } from "../reading/reading.ts";
import type { Row } from "../reading/types.ts";

// A transcript is played back as the events that the host's hooks would have sent, so both give the same ids.

export type Host = "claude-code" | "codex";

/** Whose transcript has such a line. */
export function hostOf(row: JsonObject): Host | undefined {
  const { type, payload, message } = row;
  if ((type === "response_item" || type === "session_meta") && isJsonObject(payload)) return "codex";
  const isTurn = (type === "user" || type === "assistant") && isJsonObject(message) && "sessionId" in row;
  return isTurn || "leafUuid" in row || type === "file-history-snapshot" ? "claude-code" : undefined;
}

/** What one line says happened. A prompt with no text is the host starting a turn by itself. */
type Step =
  | { prompt: string }
  | { reply: string }
  | { call: string; name: string | undefined; input: Json | undefined }
  | { result: string; outcome: Partial<HookEvent> };

interface Line {
  session: string | undefined;
  cwd: string | undefined;
  steps: Step[];
}

type Played = { line: number; time: string | undefined; hook: HookEvent };

export async function* readTranscript(host: Host, rows: AsyncIterable<Row>, reading: Reading): AsyncGenerator<Row> {
  const { settings, notes } = reading;
  const projects = new Map<string, Scope>();
  const timesSaid = new Map<string, number>();
  let previous = "";
  for await (const played of playBack(host, rows, notes)) {
    if (!("hook" in played)) {
      yield played;
      continue;
    }
    const { line, time, hook } = played;
    const event = await agentEvent(hook, { redact: settings.redactTranscripts });
    if (!event) continue;
    if (hook.cwd && !projects.has(hook.cwd)) projects.set(hook.cwd, projectScope(hook.cwd));
    if (settings.scope)
      notes.add(
        "The transcripts went to the scope given. Without one, each goes to its project's, where the hooks look.",
      );
    let id = event.type === "tool_call" ? event.id : undefined;
    if (event.type === "message") {
      const key = messageId(event, 0);
      if (key === previous) continue;
      previous = key;
      id = messageId(event, timesSaid.get(key) ?? 0);
      timesSaid.set(key, (timesSaid.get(key) ?? 0) + 1);
    }
    if (!time) notes.count("Messages that have no time, dated today");
    yield { line, finding: { format: host, event: { ...event, id, time }, home: projects.get(hook.cwd) } };
  }
}

async function* playBack(host: Host, rows: AsyncIterable<Row>, notes: Notes): AsyncGenerator<Played | Row> {
  const read = host === "codex" ? codexReader(notes) : (row: JsonObject) => claudeCodeLine(row, notes);
  const calls = new Map<string, Partial<HookEvent>>();
  let place = { session_id: "", cwd: "" };
  /** A hook hears only the reply that ends a turn. */
  let reply: Played | undefined;

  for await (const row of rows) {
    if (!("value" in row)) {
      yield row;
      continue;
    }
    const value = objectIn(row.value);
    const { session, cwd, steps } = read(value);
    place = { session_id: session ?? place.session_id, cwd: cwd ?? place.cwd };
    if (steps.length > 0) place.session_id ||= digest(canonicalJson(value));
    const time = [textIn(value.timestamp) ?? ""].find(parseTime);
    const played = (name: string, more: Partial<HookEvent>) => ({
      line: row.line,
      time,
      hook: { hook_event_name: name, ...place, ...more },
    });

    for (const step of steps) {
      if ("result" in step) {
        const call = calls.get(step.result);
        calls.delete(step.result);
        if (call) yield played("PostToolUse", { ...call, ...step.outcome });
        else notes.leaveOut("Halves of a tool call");
        continue;
      }
      if (reply && "prompt" in step) yield reply;
      else if (reply) notes.leaveOut("Remarks between tool calls");
      reply = "reply" in step ? played("Stop", { last_assistant_message: step.reply }) : undefined;
      if ("prompt" in step) yield played("UserPromptSubmit", step);
      if ("call" in step)
        calls.set(step.call, { tool_use_id: step.call, tool_name: step.name, tool_input: step.input });
    }
  }
  if (reply) yield reply;
  notes.leaveOut("Halves of a tool call", calls.size);
}

/** Both hosts put their own words in the user's role, between tags such as `<system-reminder>`. */
const injected = /^\s*(?:<([a-z]{1,20}[-_][\w -]{1,40}|skill)[^<>]*>[\s\S]*?<\/\1>\s*)+/;
const announced = /^(\[Request interrupted by user|# AGENTS\.md instructions|Caveat: The messages below)/;

function promptOf(content: unknown, isTyped: boolean, notes: Notes): Step {
  const typed = (isTyped ? textsIn(content) : []).map((text) => {
    const command = /<command-name>(.*?)<\/command-name>[\s\S]*?<command-args>([^<][\s\S]*?)<\/command-args>/.exec(
      text,
    );
    if (command && text.startsWith("<command-")) return `${command[1]} ${command[2]}`;
    return announced.test(text)
      ? ""
      : text.replace(injected, "").replace(/<system-reminder>[\s\S]*?<\/system-reminder>|^<\/?image\b[^<>]*>$/g, "");
  });
  const prompt = typed.filter((text) => text.trim()).join("\n");
  if (!prompt) notes.leaveOut("Messages that the user did not type");
  return { prompt };
}

function claudeCodeLine(row: JsonObject, notes: Notes): Line {
  const { content, model } = objectIn(row.message);
  const blocks = objectsIn(content);
  const ofType = (type: string) => blocks.filter((block) => block.type === type);
  const byPerson = (entry: JsonObject) =>
    !entry.isMeta && !entry.isCompactSummary && (objectIn(entry.origin).kind ?? "human") === "human";
  const queued = objectIn(row.attachment);
  const steps: Step[] = [];

  // A subagent's tool calls reach the hooks. Its prompt is a model's, and its reply goes to that model.
  if (row.type === "assistant") {
    const reply = textsIn(content).join("\n");
    if (reply && !row.isSidechain && model !== "<synthetic>") steps.push({ reply });
    notes.leaveOut("Pieces of a model's reasoning", ofType("thinking").length);
    for (const { id, name, input } of ofType("tool_use"))
      steps.push({ call: textIn(id) ?? "", name: textIn(name), input });
  } else if (row.type === "user" && ofType("tool_result").length > 0) {
    steps.push(...ofType("tool_result").map(claudeCodeResult));
  } else if (row.type === "user" && !row.isSidechain) {
    steps.push(promptOf(content, byPerson(row), notes));
  } else if (queued.type === "queued_command" && !row.isSidechain) {
    steps.push(promptOf(queued.prompt, byPerson(queued), notes));
  } else if (content !== undefined && !row.isSidechain) {
    notes.leaveOut("Entries of an unknown kind");
  }
  return { session: textIn(row.sessionId), cwd: textIn(row.cwd), steps };
}

function claudeCodeResult({ tool_use_id: id, content, is_error: failed }: JsonObject): Step {
  const output = textsIn(content).join("\n");
  const stopped = /^(The user doesn't want to|\[Request interrupted)/.test(output);
  const outcome = failed
    ? { hook_event_name: "PostToolUseFailure", error: output, is_interrupt: stopped }
    : { tool_response: { output } };
  return { result: textIn(id) ?? "", outcome };
}

/** Codex names the session and the folder once, in lines of their own. */
function codexReader(notes: Notes): (row: JsonObject) => Line {
  let meta: JsonObject | undefined;
  return (row) => {
    const payload = objectIn(row.payload);
    // A fork repeats its parent's line after its own.
    if (row.type === "session_meta") meta ??= payload;
    const isSubagent = "subagent" in objectIn(meta?.source);
    const cwd = payload === meta || row.type === "turn_context" ? textIn(payload.cwd) : undefined;
    return {
      session: textIn(meta?.id),
      cwd,
      steps: row.type === "response_item" ? codexSteps(payload, isSubagent, notes) : [],
    };
  };
}

function codexSteps(item: JsonObject, isSubagent: boolean, notes: Notes): Step[] {
  const id = textIn(item.call_id) ?? "";
  switch (item.type) {
    case "message":
      if (item.role === "user") return [promptOf(item.content, !isSubagent, notes)];
      if (item.role !== "assistant") return notes.leaveOut("Messages that the user did not type");
      return [{ reply: textsIn(item.content).join("\n") }];
    case "function_call":
    case "custom_tool_call":
    case "local_shell_call":
      return [
        {
          call: id,
          name: textIn(item.name) ?? "shell",
          input: fromJsonText(item.arguments) ?? item.input ?? item.action,
        },
      ];
    case "function_call_output":
    case "custom_tool_call_output":
      return [
        {
          result: id,
          outcome: { tool_response: Array.isArray(item.output) ? textsIn(item.output).join("\n") : item.output },
        },
      ];
    case "reasoning":
      return notes.leaveOut("Pieces of a model's reasoning");
    default:
      return notes.leaveOut("Entries of an unknown kind");
  }
}
