import { type JsonObject, present } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { objectIn, objectsIn, textIn, textsIn } from "../reading/loose.ts";
import type { Notes } from "../reading/notes.ts";

export const isClaudeConversation = (row: JsonObject) =>
  Array.isArray(row.chat_messages) && objectsIn(row.chat_messages).every((message) => "sender" in message);

/** One conversation of Claude's export, as plain messages. */
export function claudeConversation({ chat_messages: all, ...conversation }: JsonObject, notes: Notes): JsonObject {
  const title = textIn(conversation.name);
  const messages = currentBranch(objectsIn(all), notes).flatMap((message): JsonObject[] => {
    const blocks = objectsIn(message.content);
    const count = (...types: string[]) => blocks.filter(({ type }) => types.includes(textIn(type) ?? "")).length;
    notes.leaveOut("Pieces of a model's reasoning", count("thinking"));
    notes.leaveOut("Claude's own tool calls and their results", count("tool_use", "tool_result"));

    // Beside blocks, `text` holds the reasoning too. Older messages have no blocks.
    const said = count("text", "thinking", "tool_use") > 0 ? blocks.filter(({ type }) => type !== "voice_note") : [];
    const text = textsIn(said.length > 0 ? said : [message.text ?? message.content]).join("\n");
    const attachments = objectsIn(message.attachments);
    const files = [...attachments, ...objectsIn(message.files)].flatMap((file) => textIn(file.file_name) ?? []);
    const time = present({ time: message.created_at });
    const metadata = present({ title, files: files.length > 0 ? [...new Set(files)] : undefined });

    // What a person attached is not their own word, so nothing is learned about them from it.
    const attached = attachments.flatMap(({ file_name: name, extracted_content: content }) =>
      partsOf(textIn(content) ?? "").map((part) => ({
        role: "tool",
        type: "message",
        content: part,
        metadata: present({ title, attachment: textIn(name) ?? "pasted text" }),
        ...time,
      })),
    );
    if (!text && attached.length === 0) return notes.leaveOut("Messages with no text");
    return [...attached, ...(text ? [{ role: message.sender ?? null, content: text, metadata, ...time }] : [])];
  });
  return { ...conversation, messages };
}

const partsOf = (text: string) => text.match(new RegExp(`[^]{1,${limits.textLength / 2}}`, "gu")) ?? [];

/** Newer exports hold every edit and retry, each naming its parent. The last one written was on screen. */
function currentBranch(messages: JsonObject[], notes: Notes): JsonObject[] {
  const byId = new Map(messages.map((message) => [message.uuid, message]));
  const branch = new Set<JsonObject>();
  for (let at = messages.at(-1); at && !branch.has(at); at = byId.get(at.parent_message_uuid ?? null)) branch.add(at);
  const path = [...branch].reverse();
  const isWhole = path[0]?.parent_message_uuid && path[0].parent_message_uuid === messages[0]?.parent_message_uuid;
  const isTree = messages.some((message) => byId.has(message.parent_message_uuid ?? null));
  if (!isWhole || !isTree) return messages;
  notes.leaveOut("Messages replaced by an edit or a retry", messages.length - path.length);
  return path;
}

/** The Markdown of `memories.json`: what Claude remembered in general, and of each project. */
export function claudeMemories(row: JsonObject): string[] | undefined {
  if (typeof row.conversations_memory !== "string") return undefined;
  return textsIn([row.conversations_memory, ...Object.values(objectIn(row.project_memories))]);
}
