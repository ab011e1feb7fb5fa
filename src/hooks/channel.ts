import { createHash } from "node:crypto";
import { once } from "node:events";
import { lstatSync, mkdirSync, rmSync } from "node:fs";
import { connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

// A hook sends its event as one line of JSON. The background process answers with one line: what the hook prints.

/** Systems cut a socket's path at about 104 bytes. */
const longestFolder = 64;

/** The local socket of the background process that has these settings. Only this user can reach it. */
export function channelPath(settings: unknown): string {
  const name = createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 20);
  const uid = process.getuid?.();
  if (uid === undefined) return `\\\\.\\pipe\\ingat-${name}`;
  const folder = join(Buffer.byteLength(tmpdir()) > longestFolder ? "/tmp" : tmpdir(), `ingat-${uid}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const found = lstatSync(folder);
  if (!found.isDirectory() || found.uid !== uid || (found.mode & 0o077) !== 0)
    throw new Error(`${folder} is open to other users, so no background process was used. Remove that folder.`);
  return join(folder, name);
}

/** Undefined when nothing listens there. */
export function dial(path: string): Promise<Socket | undefined> {
  return new Promise((resolve) => {
    const socket = connect(path, () => resolve(socket)).on("error", () => resolve(undefined));
  });
}

export function send(socket: Socket, text: string): void {
  socket.write(`${JSON.stringify(text)}\n`);
}

/** Undefined when the other side closes first. */
export async function receive(socket: Socket): Promise<string | undefined> {
  const line = await new Promise<string | undefined>((resolve) => {
    let received = "";
    socket.on("error", () => {}).on("close", () => resolve(undefined));
    socket.setEncoding("utf8").on("data", (chunk: string) => {
      received += chunk;
      if (chunk.endsWith("\n")) resolve(received);
    });
  });
  return line && JSON.parse(line);
}

/** Undefined when another process already listens there. */
export async function listen(path: string, onConnection: (socket: Socket) => void): Promise<Server | undefined> {
  const server = createServer(onConnection);
  try {
    await once(server.listen(path), "listening");
    return server;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
  }
  const other = await dial(path);
  other?.destroy();
  if (other) return undefined;
  // A process that was killed left it behind.
  rmSync(path, { force: true });
  await once(server.listen(path), "listening");
  return server;
}
