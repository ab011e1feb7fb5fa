import { h, words } from "./dom.js";

const days = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const day = (iso) => h("time", { datetime: iso, title: iso }, days.format(new Date(iso)));
export const moment = (iso) => h("time", { datetime: iso, title: iso }, moments.format(new Date(iso)));

export const counted = (count, one, many = `${one}s`) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

export const scopeText = (scope) =>
  Object.entries(scope)
    .map((pair) => pair.join("=").replaceAll(",", "\\,"))
    .join(", ");

/** Reads `user_id=ana, repo=shop`. */
export function parseScope(text) {
  const pairs = text
    .split(/(?<!\\),/)
    .filter((pair) => pair.trim())
    .map((pair) => pair.replaceAll("\\,", ",").split(/=(.*)/s, 2))
    .map((pair) => pair.map((part) => part.trim()));
  if (pairs.length === 0 || pairs.some(([key, value]) => !key || !value))
    throw new Error("Write a scope as key=value pairs, such as user_id=ana.");
  return Object.fromEntries(pairs);
}

export const scopeLabel = (scope) =>
  Object.entries(scope).map(([key, value]) => h("span.pair", h("bdi.key", key), " ", h("bdi", value), " "));

export const plain = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Any JSON value, for reading. */
export function showValue(value) {
  if (value === null || value === undefined) return h("span.muted", "Nothing");
  if (typeof value !== "object") return words(plain(value));
  if (Array.isArray(value))
    return h(
      "span.chips",
      value.map((item) => h("bdi.chip", plain(item))),
    );
  const pairs = Object.entries(value).map(([key, item]) => h("span", h("bdi.muted", key), " ", showValue(item)));
  return h("span.stack", pairs);
}

export const showAuthor = (author) =>
  ({ caller: "Set directly", rollback: "Rolled back", import: "Imported" })[author.type] ??
  `Learned by ${author.model}`;

/** Small print, with a dot between its parts. */
export const meta = (...parts) =>
  h(
    "span.meta",
    parts.flat().map((part) => part && h("bdi", part)),
  );
