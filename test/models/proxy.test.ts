import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { createServer } from "node:http";
import { createServer as createTlsServer } from "node:https";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { promisify } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { resolveModel } from "../../src/models/index.ts";
import { jsonApi, portOf, privateCertificate, rejection, scratchFolder } from "./loopback.ts";

const request = { task: "test", messages: [{ role: "user", content: "Hello" }], maxTokens: 9 };
const completion = { choices: [{ message: { content: "Hi" } }] };

/** The only way to the hosts under `.test`: it joins every tunnel to one port on loopback. */
async function startProxy(target) {
  const tunnels = [];
  const proxy = createServer().on("connect", ({ url, headers }, socket) => {
    if (headers["proxy-authorization"] !== `Basic ${btoa("ana:p@ss")}`) return socket.end("HTTP/1.1 407 No\r\n\r\n");
    tunnels.push(url);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(target, "127.0.0.1"), socket, () => {});
  });
  return { address: `127.0.0.1:${await portOf(proxy)}`, tunnels };
}

afterEach(() => vi.unstubAllEnvs());

test("a download, its redirect and a hosted model go through HTTPS_PROXY, and a server nearby does not", async () => {
  const certificate = privateCertificate("hub.test", "files.test", "api.test");
  const described = {
    location: "https://files.test/w",
    "x-linked-etag": `"${createHash("sha256").update("weights").digest("hex")}"`,
    "x-linked-size": 7,
  };
  const hosts = createTlsServer(certificate, ({ headers: { host } }, response) => {
    if (host === "hub.test") response.writeHead(302, described).end();
    else response.end(host === "files.test" ? "weights" : JSON.stringify(completion));
  });
  const { address, tunnels } = await startProxy(await portOf(hosts));
  const nearby = await jsonApi(() => ({ body: completion }));
  const script = `import { resolveModel } from "./src/models/model.ts";
    import { resolveWeights } from "./src/models/local/weights.ts";
    console.log(fs.readFileSync((await resolveWeights({ gguf: "hf:acme/tiny/w.gguf" })).path, "utf8"));
    for (const url of ["https://api.test/v1", "${nearby.url}"])
      console.log((await resolveModel({ url, name: "m" }).generate(${JSON.stringify(request)})).text);`;
  // Node reads its extra authorities only as it starts.
  const env = {
    NODE_EXTRA_CA_CERTS: certificate.path,
    HTTPS_PROXY: `http://ana:p%40ss@${address}`,
    HTTP_PROXY: `http://ana:p%40ss@${address}`,
    HF_ENDPOINT: "https://hub.test",
    INGAT_CACHE_DIR: scratchFolder(),
  };
  const flags = ["--import=tsx", "--input-type=module", "-e", `import fs from "node:fs"; ${script}`];
  expect(await promisify(execFile)(process.execPath, flags, { env })).toEqual({
    stdout: "weights\nHi\nHi\n",
    stderr: "",
  });
  expect(new Set(tunnels)).toEqual(new Set(["hub.test:443", "files.test:443", "api.test:443"]));
}, 60_000);

test("a proxy's refusal is named, without its password", async () => {
  const { address } = await startProxy();
  for (const name of ["HTTPS_PROXY", "https_proxy"]) vi.stubEnv(name, `http://ana:wrong@${address}`);
  for (const name of ["NO_PROXY", "no_proxy"]) vi.stubEnv(name, "");
  const { message } = await rejection(resolveModel({ url: "https://api.test/v1", name: "m" }).generate(request));
  expect(message).toMatch(/Proxy.*407/);
  expect(message).not.toContain("wrong");
});
