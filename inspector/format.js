import { h, words } from "./dom.js";

const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

/** @param {string} iso */
export const day = (iso) => h("time", { datetime: iso, title: iso }, days.format(new Date(iso)));
/** @param {string} iso */
export const moment = (iso) => h("time", { datetime: iso, title: iso }, moments.format(new Date(iso)));

/** `YYYY-MM-DD`, `YYYY-MM` or `YYYY`, which is the same in every zone. @param {string} date */
export function calendarDate(date) {
  const [, month, dayOfMonth] = date.split("-");
  const parts = { month: month ? "short" : undefined, day: dayOfMonth ? "numeric" : undefined };
  const options = /** @type {Intl.DateTimeFormatOptions} */ ({ ...parts, year: "numeric", timeZone: "UTC" });
  return h("time", { datetime: date }, new Date(date).toLocaleDateString("en-GB", options));
}

/** @param {number} count @param {string} one */
export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const listed = new Intl.ListFormat("en-GB");

/** @param {Scope} scope */
export const scopeText = (scope) =>
  Object.entries(scope)
    .map((pair) => pair.join("=").replaceAll(",", "\\,"))
    .join(", ");

/** Reads `user_id=ana, repo=shop`. Undefined for any other text. @param {string} text @returns {Scope | undefined} */
export function parseScope(text) {
  const pairs = text
    .split(/(?<!\\),/)
    .filter((pair) => pair.trim())
    .map((pair) => pair.replaceAll("\\,", ",").split(/=(.*)/s, 2))
    .map((pair) => pair.map((part) => part.trim()));
  return pairs.length > 0 && pairs.every(([key, value]) => key && value) ? Object.fromEntries(pairs) : undefined;
}

/** @param {Scope} scope */
export const scopeLabel = (scope) =>
  Object.entries(scope).map(([key, value]) => h("span.pair", h("bdi.key", key), " ", h("bdi", value), " "));

/** @param {Pick<Entity, "id" | "name">} entity */
export const entityName = ({ id, name }) => (id === "self" ? "The user" : name);

/** @param {unknown} value */
export const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Any JSON value, for reading. @param {Json | undefined} value @returns {HTMLElement} */
export function showValue(value) {
  if (value === null || value === undefined) return h("span.muted", "Nothing");
  if (typeof value !== "object") return words(plain(value));
  const entries = Object.entries(value);
  if (entries.length === 0) return h("span.muted", "Empty");
  if (Array.isArray(value) && value.every((item) => typeof item !== "object")) {
    const chips = value.map((item) => h("bdi.chip", plain(item)));
    return h("span.chips", chips);
  }
  const rows = entries.map(([key, item], index) => [
    h("dt", h("bdi", Array.isArray(value) ? index + 1 : key)),
    h("dd", showValue(item)),
  ]);
  return h("dl.tree", rows);
}

/** @param {Revision["author"]} author */
export const showAuthor = (author) =>
  author.type === "model"
    ? `Learned by ${author.model}`
    : { caller: "Set directly", rollback: "Rolled back", import: "Imported", tools: "Seen in tool calls" }[author.type];

/** Small print, with a dot between its parts. @param {...Child} parts */
export function meta(...parts) {
  const shown = parts.map((part) => part && h("bdi", part));
  return h("span.meta", shown);
}
