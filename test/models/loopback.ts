import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { onTestFinished } from "vitest";

/** A server for the length of one test. Returns its origin. */
export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/** A loopback port that was ours a moment ago, and that nothing listens on now. */
export async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

/** A JSON API. `answer(body, nth)` returns `{ status, headers, body }`, or nothing to hang. */
export async function jsonApi(answer) {
  const requests = [];
  const origin = await listen(async (request, response) => {
    const body = await json(request);
    requests.push({ path: request.url, headers: request.headers, body });
    const reply = await answer(body, requests.length);
    if (!reply) return;
    response.writeHead(reply.status ?? 200, reply.headers);
    response.end(typeof reply.body === "string" ? reply.body : JSON.stringify(reply.body));
  });
  return { url: `${origin}/v1`, requests };
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), "ingat-models-"));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** A self-signed certificate for these host names. `path` is its file. */
export function privateCertificate(...hosts) {
  const [key, path] = ["key.pem", "cert.pem"].map((name) => join(scratchFolder(), name));
  const flags = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=test".split(" ");
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join()}`;
  execFileSync("openssl", [...flags, "-addext", names, "-keyout", key, "-out", path], { stdio: "ignore" });
  return { key: readFileSync(key), cert: readFileSync(path), path };
}

/** Starts any kind of server for the length of one test. Returns its port. */
export async function portOf(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return server.address().port;
}

export const rejection = (promise) =>
  promise.then(
    () => Promise.reject(new Error("It was expected to reject.")),
    (error) => error,
  );
