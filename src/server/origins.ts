import { BlockList, isIP } from "node:net";
import type { HonoRequest } from "hono";
import { IngatError } from "../core/errors.ts";

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

export function isLoopback(host: string): boolean {
  const version = isIP(host);
  return version === 0 ? host.toLowerCase() === "localhost" : loopback.check(host, version === 6 ? "ipv6" : "ipv4");
}

/** The name or address in `example.com:80` or `[::1]:80`. */
export function hostnameOf(authority: string): string {
  return authority
    .toLowerCase()
    .replace(/:\d*$/, "")
    .replace(/^\[(.*)\]$/, "$1");
}

/** Whether a proxy says that it speaks for a client on another machine. */
export function isForwardedFromOutside(request: HonoRequest): boolean {
  const standard = [...(request.header("forwarded") ?? "").matchAll(/\bfor="?([^";,]+)/gi)].map(
    ([, client = ""]) => client,
  );
  const common = ["x-forwarded-for", "x-real-ip"].flatMap((name) => request.header(name)?.split(",") ?? []);
  return [...standard, ...common]
    .map((client) => client.trim())
    .some((client) => !isLoopback(isIP(client) ? client : hostnameOf(client)));
}

interface Welcome {
  host: string;
  allowedHosts: string[];
  allowedOrigins: string[];
}

/** Keeps web pages out: those of another origin, and those that point a name of their own at this machine. */
export function originCheck({ host, allowedHosts, allowedOrigins }: Welcome): (request: HonoRequest) => void {
  const names = new Set(["localhost", ...[host, ...allowedHosts].map(hostnameOf)]);
  // Beyond loopback every request needs a key, which such a page lacks.
  const anyName = !isLoopback(host) && allowedHosts.length === 0;
  return (request) => {
    const authority = request.header("host") ?? new URL(request.url).host;
    const name = hostnameOf(authority);
    if (!anyName && !names.has(name) && isIP(name) === 0) {
      throw new IngatError("forbidden", "The server does not answer to that Host. Add it to the allowed hosts.");
    }
    const origin = request.header("origin");
    if (origin === undefined || allowedOrigins.includes(origin)) return;
    if (origin.replace(/^https?:\/\//, "") !== authority.toLowerCase() || origin === "null") {
      throw new IngatError("forbidden", "The server does not answer to that Origin. Add it to the allowed origins.");
    }
  };
}
