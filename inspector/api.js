import { inPlainWords, ServerError } from "./errors.js";
import { route } from "./route.js";

/** Kept for this tab alone. */
const keyItem = "ingat-key";

export const hasKey = () => sessionStorage.getItem(keyItem) !== null;
/** @param {string} key */
export const setKey = (key) => sessionStorage.setItem(keyItem, key);
export const dropKey = () => sessionStorage.removeItem(keyItem);

/** @param {string} folder @param {string} name @param {object} [body] */
async function request(folder, name, body) {
  const response = await fetch(`api/v1/${folder}${name}`, {
    method: body ? "POST" : "GET",
    headers: {
      ...(body && { "content-type": "application/json" }),
      ...(hasKey() && { authorization: `Bearer ${sessionStorage.getItem(keyItem)}` }),
    },
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  if (response.ok) return response.json();
  if (response.status === 401 && body) dispatchEvent(new Event("unauthenticated"));
  const { error = {} } = await response.json().catch(() => ({}));
  const { code, message = `The server answered ${response.status}.` } = error;
  throw new ServerError(["invalid_input", "too_large"].includes(code) ? inPlainWords(message, name) : message, code);
}

/** @returns {Promise<{ grant: Grant | null }>} */
export const readAccess = () => request("", "access");

/** Calls on one bank, wherever the page goes meanwhile. @returns {Call} */
export function openBank(bank = route().bank) {
  /** @param {string} name @param {object} input */
  const call = (name, input) => request(`banks/${encodeURIComponent(bank)}/`, name, input);
  return Object.assign(call, { bank });
}

/** Calls on one scope, wherever the page goes meanwhile. @param {string} bank @param {Scope} scope @returns {ScopeCall} */
export function openScope(bank, scope) {
  /** @param {string} name @param {object} input */
  const call = (name, input) => request(`banks/${encodeURIComponent(bank)}/`, name, { ...input, scope });
  return Object.assign(call, { bank, scope });
}

/**
 * Every item of a paged operation.
 * @template Item
 * @param {(page: { limit: number, cursor?: string }) => Promise<Page<Item>>} read
 */
export async function readAll(read) {
  let page = await read({ limit: 1000 });
  const { items } = page;
  while (page.next) {
    page = await read({ limit: 1000, cursor: page.next });
    items.push(...page.items);
  }
  return items;
}
