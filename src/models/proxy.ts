import { getProxyForUrl } from "proxy-from-env";
import type { Dispatcher } from "undici";

const loopback = /^(localhost|.+\.localhost|127(\.\d+){3}|\[::1\])$/;

let dispatcher: Dispatcher | undefined;

/** Plain HTTP is never proxied: it reaches a server nearby, and a proxy could read it. */
function proxyFor(url: URL): string | undefined {
  const proxy = url.protocol === "https:" && !loopback.test(url.hostname) ? getProxyForUrl(url.href) : "";
  return /^https?:/i.test(proxy) ? proxy : undefined;
}

/** `fetch` that honours `HTTPS_PROXY` and `NO_PROXY`, which Node's own ignores. */
export async function proxiedFetch(url: URL, init: RequestInit): Promise<Response> {
  if (!process.env.HTTPS_PROXY && !process.env.https_proxy) return fetch(url, init);
  const undici = await import("undici");
  // The route is chosen for each origin, since a redirect may lead to one that needs the other.
  dispatcher ??= new undici.Agent({
    factory(origin, options) {
      const proxy = proxyFor(new URL(origin));
      if (!proxy) return new undici.Pool(origin, options);
      // A `URL` error would quote the value, which may hold a password.
      if (!URL.canParse(proxy)) throw new Error("HTTPS_PROXY is not a URL such as http://proxy.example.com:3128");
      return new undici.ProxyAgent(proxy);
    },
  });
  const headers = [...new Headers(init.headers)];
  return (await undici.fetch(url, { ...init, headers, dispatcher } as never)) as Response;
}

/** Why a `fetch` failed. Its own message is always "fetch failed", and the reason is in the innermost cause. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (error.cause) return reasonOf(error.cause);
  return error instanceof AggregateError ? reasonOf(error.errors[0]) : error.message;
}
