import { digest } from "../../core/ids.ts";
import { type JsonObject, present } from "../../core/json.ts";
import { objectIn, objectsIn, textIn } from "../reading/loose.ts";
import type { Reading } from "../reading/reading.ts";
import type { Finding } from "../reading/types.ts";

export const isSlackMessage = (row: JsonObject) =>
  /^\d{9,10}\.\d{1,6}$/.test(textIn(row.ts) ?? "") &&
  !row.role &&
  (row.type === "message" || ("user" in row && "text" in row));

/** Any other subtype is a notice, such as someone joining. */
const spoken = new Set<unknown>([
  undefined,
  "me_message",
  "bot_message",
  "file_share",
  "file_comment",
  "thread_broadcast",
  "reply_broadcast",
]);

/** The name of a row of `users.json`, or of the profile that newer messages carry. */
export function slackName(member: JsonObject): string | undefined {
  const { real_name: real, display_name: display, name } = { ...member, ...objectIn(member.profile) };
  return textIn(real) ?? textIn(display) ?? textIn(name);
}

/** `file` is the path of a day's file, whose folder names the channel. */
export function slackMessage(row: JsonObject, file: string, reading: Reading): Finding[] {
  const { notes, members, settings } = reading;
  if (!spoken.has(row.subtype ?? undefined)) return notes.leaveOut("Notices, such as someone joining");
  const comment = objectIn(row.comment);
  const previews = objectsIn(row.attachments).flatMap((each) => textIn(each.text) ?? textIn(each.fallback) ?? []);
  const isBot = row.subtype === "bot_message" || (Boolean(row.bot_id) && !row.user_profile);
  const text = textIn(comment.comment) ?? textIn(row.text) ?? (isBot ? previews.join("\n") : "");
  if (!text) return notes.leaveOut("Messages with no text");

  const user = textIn(comment.user) ?? textIn(row.user) ?? textIn(row.bot_id);
  const name = members.get(user ?? "") ?? slackName(objectIn(row.user_profile)) ?? textIn(row.username);
  if (!name && !isBot)
    notes.add("Some speakers go by their Slack ids. To name them, import the whole export, with its users.json.");
  const channel = /([^/\\]+)[/\\]\d{4}-\d\d-\d\d\.json$/.exec(file)?.[1] ?? textIn(row.channel);
  const files = objectsIn(row.files ?? [row.file]).flatMap((each) => textIn(each.name) ?? []);
  const event = present({
    id: digest("slack", String(row.ts), user ?? ""),
    role: isBot ? ("assistant" as const) : ("user" as const),
    speaker: reading.speaker(name, user),
    text: withoutMarkup(text, members),
    time: new Date(Number(row.ts) * 1000),
    session: settings.session ?? (channel ? `slack:${channel}` : "slack"),
    metadata: present({ channel, user, thread: row.thread_ts, files: files.length > 0 ? files : undefined }),
  });
  return [{ format: "slack", event }];
}

/** `<@U1>`, `<#C1|general>`, `<!here>` and `<https://…|label>` as Slack shows them. */
function withoutMarkup(text: string, members: ReadonlyMap<string, string>): string {
  return text
    .replace(/<([@#!]?)([^<>|]+)(?:\|([^<>]*))?>/g, (whole, sign, target, label) => {
      if (!sign && !/^[a-z][\w+.-]*:/i.test(target)) return whole;
      if (sign === "@") return `@${members.get(target) ?? (label || target)}`;
      if (sign === "#") return `#${label || target}`;
      if (sign === "!") return label || `@${target}`;
      return label && !target.includes(label) ? `${label} (${target})` : label || target;
    })
    .replace(/&(lt|gt|amp);/g, (_, name) => ({ lt: "<", gt: ">" })[name as string] ?? "&");
}
