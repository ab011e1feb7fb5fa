import type { Role } from "../../core/event.ts";
import { plainName } from "../reading/fields.ts";
import type { Notes } from "../reading/notes.ts";
import { roleNamed } from "./messages.ts";

export interface LabelledTurn {
  line: number;
  role: Role;
  speaker?: string;
  text: string;
}

/** What chat pages call the two sides, beyond the names of roles. */
const sides = new Map<string, Role>([
  ...["you", "me", "client", "caller", "prompt"].map((name) => [name, "user"] as const),
  ...["chatgpt", "claude", "gemini", "copilot", "grok", "llm", "chatbot", "aiassistant", "support", "supportagent"].map(
    (name) => [name, "assistant"] as const,
  ),
]);

/** `User:`, `**Assistant:**`, `**Ana**:`, `[09:30] Agent (Sam):`, `ChatGPT said:` */
const inline =
  /^[ \t>#-]{0,8}(?:\[(?<clock>[^\]]{4,30})\] )?[*_]{0,2}(?:\p{Emoji_Presentation} ?)?(?<name>\p{L}[\p{L}\p{N} .'’-]{0,30}?)(?<said> said)?(?: \((?<aside>[^)]{1,30})\))?[*_]{0,2} ?[:：](?!\/\/)(?:[*_]{1,2}(?!\S))?(?<rest>.*)/u;
/** `## Assistant`, `**User**` or `[User]` on a line of its own. */
const alone = /^(?:#{1,6} |\*\*|\[)(?<name>[\p{L} ]{2,20})(?:\*\*|\])?\s*$/u;

/** The turns of a chat whose lines say who speaks, or none. A line with no label continues its turn. */
export function labelledTurns(text: string, notes: Notes): LabelledTurn[] {
  const lines = text.split("\n");
  const labels = labelsOf(lines);
  const starts = labels.filter(
    isSpeakerAmong(
      labels,
      lines.findIndex((line) => line.trim()),
    ),
  );
  const [first] = starts;
  if (!first) return [];

  const turns = starts.map(({ index, name, role, said, rest }, i): LabelledTurn => {
    const text = [rest, ...lines.slice(index + 1, starts[i + 1]?.index)].join("\n");
    // A page that writes "You said:" puts the assistant's name, whatever it is, before the other turns.
    const side = role ?? (said && starts.some((each) => each.role === "user") ? "assistant" : undefined);
    return {
      line: index + 1,
      role: side ?? "user",
      ...(!side && { speaker: name }),
      text: text.replace(/\n[-*_]{3,}\s*$/, "").trim(),
    };
  });
  const before = lines.slice(0, first.index).join("\n").trim();
  if (before && turns[0]?.role !== "user") turns.unshift({ line: 1, role: "user", text: before });
  else if (before) notes.add(`What stands before the first speaker was left out: "${before.slice(0, 60)}".`);
  notes.leaveOut("Times or remarks beside a speaker's name", starts.filter(({ extra }) => extra).length);
  notes.leaveOut("Messages with no text", turns.filter(({ text }) => !text).length);
  return turns.filter(({ text }) => text);
}

type Label = ReturnType<typeof labelsOf>[number];

function labelsOf(lines: string[]) {
  let inCode = false;
  return lines.flatMap((line, index) => {
    if (/^\s*(```|~~~)/.test(line)) inCode = !inCode;
    const { name, said, rest, clock, aside } = (!inCode && (inline.exec(line) ?? alone.exec(line))?.groups) || {};
    if (!name) return [];
    const role = roleNamed(name) ?? sides.get(plainName(name));
    if (!role && rest === undefined) return [];
    const style = /^[^\p{L}[]*/u.exec(line)?.[0].replace(/\p{Emoji_Presentation} ?/u, "");
    return { index, name: name.trim(), role, said, rest: rest ?? "", style, extra: clock ?? aside };
  });
}

/** Replies hold lines such as "Note:" and "- User: can read", which must not become the user's words. */
function isSpeakerAmong(labels: Label[], firstLine: number): (label: Label) => boolean {
  const roles = labels.filter(({ role }) => role);
  const opener = labels.find(({ index }) => index === firstLine);
  if (roles.some(({ said }) => said)) return ({ said, role, rest }) => Boolean(said && (role || !rest.trim()));
  if (roles.length > 0) {
    const { style } = roles[0] as Label;
    const userName = roles.some(({ role }) => role === "user") ? undefined : opener?.name;
    const isOwnSide = (label: Label) =>
      label.role !== "user" || label.style === style || !/[->]|^\s/.test(label.style ?? "");
    return (label) => (label.role ? isOwnSide(label) : label.name === userName);
  }
  // With names alone, a form's "City:" cannot be told from a speaker until somebody speaks twice.
  const isName = ({ name, style }: Label) =>
    style === opener?.style && /^\p{Lu}\S*( \S+){0,2}$|^\p{Lo}{1,8}$/u.test(name);
  const names = labels.filter(isName).map(({ name }) => name);
  const different = new Set(names).size;
  return (label) =>
    opener !== undefined && isName(opener) && different > 1 && different < names.length && isName(label);
}
