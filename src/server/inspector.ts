import { readdir, readFile } from "node:fs/promises";
import { extname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { type Context, Hono } from "hono";
import { IngatError } from "../core/errors.ts";

const mediaTypes: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".svg": "image/svg+xml",
};

/** Nothing inline, nothing from elsewhere, and no way for a string to become markup. */
const policy = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
  "trusted-types 'none'",
].join("; ");

async function readAssets(): Promise<Map<string, { type: string; text: string }>> {
  const folder = fileURLToPath(new URL("../../inspector", import.meta.url));
  const assets = new Map();
  for (const name of await readdir(folder, { recursive: true })) {
    const type = mediaTypes[extname(name)];
    if (type) assets.set(name.replaceAll(sep, "/"), { type, text: await readFile(join(folder, name), "utf8") });
  }
  return assets;
}

/** The page and its files. They hold no data, so they need no key. */
export function inspectorRoutes(): Hono {
  let assets: ReturnType<typeof readAssets> | undefined;
  async function send(context: Context, name: string): Promise<Response> {
    assets ??= readAssets();
    const asset = (await assets).get(name);
    if (!asset) throw new IngatError("not_found", "There is no such route.");
    return context.body(asset.text, 200, {
      "content-type": asset.type,
      "content-security-policy": policy,
      "x-content-type-options": "nosniff",
      "cache-control": "no-cache",
    });
  }
  return new Hono()
    .get("/", (context) => send(context, "index.html"))
    .get("/inspector", (context) => send(context, "index.html"))
    .get("/inspector/:name{.+}", (context) => send(context, context.req.param("name")));
}
