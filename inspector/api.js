import { route } from "./route.js";

/** Kept for this tab alone. */
const keyItem = "ingat-key";

export const hasKey = () => sessionStorage.getItem(keyItem) !== null;
export const setKey = (key) => sessionStorage.setItem(keyItem, key);
export const dropKey = () => sessionStorage.removeItem(keyItem);

async function request(path, body) {
  const response = await fetch(`api/v1/${path}`, {
    method: body ? "POST" : "GET",
    headers: {
      ...(body && { "content-type": "application/json" }),
      ...(hasKey() && { authorization: `Bearer ${sessionStorage.getItem(keyItem)}` }),
    },
    body: JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("The server cannot be reached.")));
  if (response.ok) return response.json();
  if (response.status === 401 && body) dispatchEvent(new Event("unauthenticated"));
  const { error } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(error?.message ?? `The server answered ${response.status}.`), { code: error?.code });
}

export const readAccess = () => request("access");

export const callBank = (operation, input = {}) =>
  request(`banks/${encodeURIComponent(route().bank)}/${operation}`, input);

/** Calls on the scope that is open now. Going to another scope meanwhile cannot redirect a later call. */
export function openScope() {
  const { bank, scope } = route();
  return (operation, input = {}) => request(`banks/${encodeURIComponent(bank)}/${operation}`, { ...input, scope });
}

/** Every item of a paged operation. */
export async function readAll(call, operation, input) {
  const items = [];
  let cursor;
  do {
    const page = await call(operation, { ...input, limit: 1000, cursor });
    items.push(...page.items);
    cursor = page.next;
  } while (cursor);
  return items;
}
