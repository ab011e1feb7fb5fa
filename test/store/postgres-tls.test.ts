import { connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { TLSSocket } from "node:tls";
import { expect, test } from "vitest";
import { openPostgres } from "../../src/store/postgres/open.ts";
import { portOf, privateCertificate } from "../models/loopback.ts";
import { needsPostgres } from "../support/needs.ts";

const postgres = needsPostgres();

test.skipIf(!postgres)("a private certificate is refused naming sslrootcert, which then works", async () => {
  const url = new URL(postgres);
  const { hostname, port } = url;
  const { key, cert, path } = privateCertificate("localhost");
  // It agrees to PostgreSQL's request for TLS, and passes the rest on in the clear.
  const front = createServer((socket) =>
    socket.once("data", () => {
      socket.write("S");
      const secure = new TLSSocket(socket, { isServer: true, key, cert });
      pipeline(secure, connect(Number(port || 5432), hostname), secure, () => {});
    }),
  );
  url.host = `localhost:${await portOf(front)}`;
  async function select(settings) {
    url.search = new URLSearchParams(settings).toString();
    const store = await openPostgres(url.href, "public");
    return store.query("select 1 as one", []).finally(() => store.close());
  }
  await expect(select({ sslmode: "require" })).rejects.toMatchObject({
    code: "store_unavailable",
    message: expect.stringMatching(/self-signed.*sslrootcert=/),
  });
  expect(await select({ sslmode: "require", sslrootcert: path })).toEqual([{ one: 1 }]);
});
