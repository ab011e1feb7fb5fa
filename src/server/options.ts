import { z } from "zod";
import { parse } from "../core/shapes.ts";
import { createLog, type Log } from "./log.ts";

const optionsShape = z.strictObject({
  /** Any address but a loopback one needs keys. */
  host: z.string().min(1).default("127.0.0.1"),
  /** Zero takes a free one. */
  port: z.int().min(0).max(65_535).default(7464),
  /** Names that the server answers to, besides `localhost` and addresses. */
  allowedHosts: z.array(z.string().regex(/^[\w.-]+(:\d+)?$/, "expected a name such as memory.example.com")).default([]),
  /** Web pages that may call the server, such as `https://app.example.com`. */
  allowedOrigins: z
    .array(
      z
        .url({ protocol: /^https?$/, error: "expected an origin such as https://app.example.com" })
        .transform((url) => new URL(url).origin),
    )
    .default([]),
  /** Requests a minute for each key. Zero sets no limit. */
  rateLimit: z.int().min(0).default(300_000),
  /** How long a stop waits for requests in flight. */
  graceMs: z.int().min(0).default(8000),
  log: z.custom<Log>().default(() => createLog("silent")),
});

export type ServerOptions = z.input<typeof optionsShape>;

export function checkOptions(options: ServerOptions): z.output<typeof optionsShape> {
  return parse(optionsShape, options, "The server");
}
