import { isJsonObject, type Json, type JsonObject, own, present } from "../core/json.ts";
import { refusal } from "./fields.ts";

const object = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

/** The branch that was on screen, as a conversation of plain messages. Edits and retries leave the other branches. */
export function chatGptConversation(conversation: JsonObject): JsonObject {
  const mapping = object(conversation.mapping);
  const current = conversation.current_node;
  if (typeof current !== "string" || !own(mapping, current)) {
    throw refusal("The conversation has no current_node, so its branch is unknown.");
  }
  const branch = new Map<string, JsonObject>();
  for (let id: Json | undefined = current; typeof id === "string" && !branch.has(id); ) {
    const node = object(own(mapping, id));
    branch.set(id, object(node.message));
    id = node.parent;
  }
  let time = conversation.create_time;
  const messages = [...branch].reverse().flatMap(([id, message]): JsonObject[] => {
    const { role, name } = object(message.author);
    const content = object(message.content);
    const parts = Array.isArray(content.parts) ? content.parts : [content.text ?? content.result ?? ""];
    time = message.create_time || time;
    if (object(message.metadata).is_visually_hidden_from_conversation || parts.every((part) => !part)) return [];
    const callsTool = role === "assistant" && (message.recipient ?? "all") !== "all";
    const type = callsTool || role === "tool" ? "tool_call" : "message";
    const metadata = present({ title: conversation.title, tool: callsTool ? message.recipient : name });
    return [{ id, type, content: parts, metadata, ...present({ role, time }) }];
  });
  return { ...present({ id: conversation.conversation_id ?? conversation.id }), messages };
}
