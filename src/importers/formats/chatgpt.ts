import { isJsonObject, type Json, type JsonObject, own, present } from "../../core/json.ts";
import { fromJsonText, refusal } from "../reading/fields.ts";
import { objectIn, objectsIn, textIn, textsIn } from "../reading/loose.ts";
import type { Notes } from "../reading/notes.ts";

export const isChatGptConversation = (row: JsonObject) => isJsonObject(row.mapping);

const reasoning = new Set<unknown>(["thoughts", "reasoning_recap"]);
const settings = new Set<unknown>(["user_editable_context", "model_editable_context"]);

/** The branch that was on screen, as a conversation of plain messages. Edits and retries leave the other branches. */
export function chatGptConversation(conversation: JsonObject, notes: Notes): JsonObject {
  const mapping = objectIn(conversation.mapping);
  const current = conversation.current_node;
  if (typeof current !== "string" || !own(mapping, current)) {
    throw refusal("The conversation has no current_node, so its branch is unknown.");
  }
  const branch = new Map<string, JsonObject>();
  for (let id: Json | undefined = current; typeof id === "string" && !branch.has(id); ) {
    const node = objectIn(own(mapping, id));
    branch.set(id, objectIn(node.message));
    id = node.parent;
  }
  notes.leaveOut("Messages replaced by an edit or a retry", Object.keys(mapping).length - branch.size);

  let time = conversation.create_time;
  const messages = [...branch].reverse().flatMap(([id, message]): JsonObject[] => {
    const { role, name } = objectIn(message.author);
    const content = objectIn(message.content);
    const details = objectIn(message.metadata);
    const callsTool = role === "assistant" && (message.recipient ?? "all") !== "all";
    time = message.create_time || time;
    if (!role) return [];
    if (details.is_visually_hidden_from_conversation || settings.has(content.content_type))
      return notes.leaveOut("Hidden messages, such as custom instructions");
    if (reasoning.has(content.content_type) || (message.channel === "analysis" && role === "assistant" && !callsTool))
      return notes.leaveOut("Pieces of a model's reasoning");

    const parts = Array.isArray(content.parts) ? content.parts : [content.text ?? content.result ?? ""];
    const said = textsIn(parts).join("\n");
    const text = role === "assistant" ? withoutMarkers(said) : said;
    if (!text.trim()) return notes.leaveOut("Messages with no text");
    const media = objectsIn(parts).filter((part) => part.text === undefined);
    const files = objectsIn(details.attachments).flatMap((file) => textIn(file.name) ?? []);
    const metadata = present({
      title: conversation.title,
      tool: callsTool ? message.recipient : name,
      files: files.length > 0 ? files : undefined,
    });
    const type = callsTool || role === "tool" ? "tool_call" : "message";
    return [{ id, type, role, content: [text, ...media], metadata, ...present({ time }) }];
  });
  return { ...present({ id: conversation.conversation_id ?? conversation.id }), messages };
}

/** Citations and widgets are written as private-use characters around a kind and its fields, or in 【†】. */
function withoutMarkers(text: string): string {
  return text
    .replace(/( ?)\ue200([^\ue200\ue201]*)\ue201/g, (_, space, inner) => {
      const shown = shownFor(inner.split("\ue202"));
      return shown ? space + shown : "";
    })
    .replace(
      / ?(?:【[^【】†\n]{0,80}†[^【】\n]{0,200}】|:[\w-]{0,20}content-?reference(?:\[[\w:]+\])?\{index="?\d+"?\})/gi,
      "",
    )
    .replace(/[\ue200-\ue206]/g, "");
}

/** Some stand for words of the sentence. */
function shownFor([kind, first, second]: string[]): string | undefined {
  const fields = fromJsonText(first);
  if (kind === "entity" || kind === "product" || kind === "product_entity")
    return textIn(Array.isArray(fields) ? fields[1] : first);
  if (kind === "url") return second?.startsWith("http") ? `${first} (${second})` : first;
  return kind === "link_title" || kind === "video" ? first : undefined;
}
