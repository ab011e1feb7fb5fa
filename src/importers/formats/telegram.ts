import { digest } from "../../core/ids.ts";
import { isJsonObject, type JsonObject, present } from "../../core/json.ts";
import { formatTime, parseTime } from "../../core/time.ts";
import type { Dates } from "../reading/dates.ts";
import { objectIn, objectsIn, textIn } from "../reading/loose.ts";
import type { Reading } from "../reading/reading.ts";
import type { Finding } from "../reading/types.ts";

const chatType =
  /^(saved_messages|replies|verification_codes|(personal|bot)_chat|(private|public)_(group|supergroup|channel))$/;

/** Its `type` comes before its messages, so a chat is known before they have been read. */
export const isTelegramChat = (row: JsonObject) => chatType.test(textIn(row.type) ?? "");

/** The chats of one chat's export or of a whole account's, or undefined for anything else. */
export function telegramChats(row: JsonObject): JsonObject[] | undefined {
  const isMessage = (each: JsonObject) => "date_unixtime" in each || ("from_id" in each && "date" in each);
  if (Array.isArray(row.messages) && (isTelegramChat(row) || objectsIn(row.messages).some(isMessage))) return [row];
  const chats = [row.chats, row.left_chats].flatMap((each) => objectsIn(objectIn(each).list));
  return chats.some(isTelegramChat) ? chats : undefined;
}

export function telegramMessage(
  message: JsonObject,
  chat: JsonObject,
  line: number,
  dates: Dates,
  reading: Reading,
): Finding[] {
  const { notes, settings } = reading;
  if (message.type === "service") return notes.leaveOut("Notices, such as someone joining");
  const text = [message.text].flat().map(shown).join("");
  if (!text.trim()) return notes.leaveOut("Messages with no text");

  const chatId = textIn(chat.id) ?? textIn(chat.name) ?? "";
  const senderId = textIn(message.from_id);
  const sender = reading.speaker(textIn(message.from), senderId);
  // The words of a forwarded message are not its sender's.
  const author = "forwarded_from" in message ? (textIn(message.forwarded_from) ?? "Someone else") : undefined;
  const isBot = chat.type === "bot_chat" && senderId?.replace(/^user/, "") === chatId;
  const event = present({
    id: digest("telegram", chatId, textIn(message.id) ?? `${textIn(message.date)} ${text}`),
    role: isBot ? ("assistant" as const) : ("user" as const),
    speaker: author ?? sender,
    text,
    time: timeOf(message) ?? dates.read(message.date, line),
    session: settings.session ?? `telegram:${chatId}`,
    metadata: present({ title: chat.name, forwardedBy: author && sender, replyTo: message.reply_to_message_id }),
  });
  return [{ format: "telegram", event }];
}

/** Formatted text is a list of strings and entities, which run on with nothing between them. */
function shown(part: unknown): string {
  const { text, href } = isJsonObject(part) ? part : { text: part, href: undefined };
  if (typeof text !== "string") return "";
  return typeof href === "string" ? `${text} (${href})` : text;
}

/** `date` is the exporting computer's clock and `date_unixtime` the moment, so their difference is its offset. */
function timeOf({ date, date_unixtime: seconds }: JsonObject): string | undefined {
  const moment = parseTime(new Date(Number(textIn(seconds)) * 1000));
  if (!moment) return undefined;
  const minutes = ((parseTime(textIn(date) ?? "")?.ms ?? moment.ms) - moment.ms) / 60_000;
  return formatTime(moment.ms, Math.abs(minutes) <= 14 * 60 && minutes % 15 === 0 ? minutes : 0);
}
