import { errorLines, signature } from "./error-text.ts";
import { digest } from "./ids.ts";
import { canonicalJson } from "./json.ts";
import type { Note } from "./notes.ts";
import { callLabel, commandOf, type ToolCall } from "./tool-call.ts";

/** A fix is a procedure with this subject. Its `when` holds the error's lines. */
export const fixSubject = "fix";

export const isFix = ({ kind, subject }: { kind: string; subject?: string | null }) =>
  kind === "procedure" && subject === fixSubject;

export function fixNote(fix: { id: string; when: string; steps: string[]; updatedAt: string }): Note {
  const steps = fix.steps.map((step, index) => `${index + 1}. ${step}`);
  const text = ["This error came up before:", fix.when, "It went away after these calls:", ...steps].join("\n");
  return { id: fix.id, label: `${fix.updatedAt.slice(0, 10)}, fix`, text };
}

/** A failure, the calls that followed, and the same call succeeding. */
export interface Fix<Call> {
  /** The same for the same steps after the same error. */
  key: string;
  value: { name: string; when: string; steps: string[] };
  /** The calls that it was made from, in order. */
  calls: Call[];
}

/** How many calls back a failure is looked for. */
export const fixWindow = 60;
/** More changes than this are a piece of work, not a fix. */
const mostSteps = 20;
const longestStep = 400;

const lookingTools =
  /^(?:Read|Grep|Glob|LS|WebFetch|WebSearch|ToolSearch|Todo\w+|Task(?:Create|Update|List|Get)|update_plan|view_image)$/;
const readsFiles =
  /(?:^|__)(?:read|list|search|find|grep|glob|view|get)[_-]?(?:text|multiple)?[_-]?(?:files?|dir(?:ectory)?|folders?|code)$/i;
const lookingCommands =
  /^(?:cat|cd|ls|pwd|head|tail|wc|nl|grep|rg|which|echo|tree|ps|lsof|sed -n|find(?!.* -(?:delete|exec))|git (?:status|diff|log|show)|docker (?:compose )?(?:ps|logs))(?: |$)/;

/** Whether a call is known to change nothing. */
export function onlyLooks(call: ToolCall): boolean {
  const command = commandOf(call)?.replace(/\d?>(?:&\d| ?\/dev\/null)/g, "");
  if (command === undefined) return lookingTools.test(call.name) || readsFiles.test(call.name);
  return !command.includes(">") && command.split(/&&|[;|\n]+/).every((part) => lookingCommands.test(part.trim()));
}

/** What is done, without how its output is trimmed or what the agent calls it. */
function actionOf(call: ToolCall): string {
  const command = commandOf(call);
  if (command === undefined) return canonicalJson(call.arguments);
  return command
    .replace(/\s+/g, " ")
    .replace(/(?: 2>&1| ?\| ?(?:tail|head)\b[^|;&]*)+ ?$/, "")
    .trim();
}

/** `exact` is the same call. `prepared` is the same command after another, or with variables set. */
function repeats(later: ToolCall, earlier: ToolCall): "exact" | "prepared" | undefined {
  if (later.name !== earlier.name) return undefined;
  const [action, tried] = [actionOf(later), actionOf(earlier)];
  if (action === tried) return "exact";
  const before = action.endsWith(` ${tried}`) ? action.slice(0, -tried.length) : "";
  return /(?:&&|;|^[A-Z_]+=\S*(?: [A-Z_]+=\S*)*) $/.test(before) ? "prepared" : undefined;
}

/** The fixes that `success` completes: one for each error that the same call gave since it last worked. */
export function fixesEndingWith<Call extends ToolCall>(earlier: Call[], success: Call): Fix<Call>[] {
  if (!success.ok || earlier.every((call) => call.ok) || onlyLooks(success)) return [];
  const since = earlier.slice(earlier.findLastIndex((call) => call.ok && repeats(success, call)) + 1);
  const errors = new Set<string>();
  return since.flatMap((failure, at) => {
    const repeat = !failure.ok && repeats(success, failure);
    const lines = repeat ? errorLines(failure.output) : [];
    const error = lines.map(signature).join("\n");
    if (lines.length === 0 || errors.has(error)) return [];
    errors.add(error);
    const changes = since.slice(at + 1).filter((call) => call.ok && !onlyLooks(call));
    // A call that works on a plain retry shows no way to mend it.
    if ((changes.length === 0 && repeat === "exact") || changes.length > mostSteps) return [];
    const steps = [...changes, success].map((call) => callLabel(call, longestStep));
    const value = {
      name: `Fix for ${callLabel(failure, 150)}`.slice(0, 200).toWellFormed(),
      when: lines.join("\n"),
      steps,
    };
    return [{ key: digest(error, ...steps), value, calls: [failure, ...changes, success] }];
  });
}
