import { execFile } from "node:child_process";
import { rm, writeFile } from "node:fs/promises";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { promisify } from "node:util";

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise<void>((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address() as AddressInfo;
  await new Promise((resolve) => server.close(resolve));
  return port;
}

export type Postgres = Awaited<ReturnType<typeof startPostgres>>;

/** A PostgreSQL of the benchmark's own, since it is crashed, starved of space and taken back in time. */
export async function startPostgres(bin: string, folder: string) {
  const port = await freePort();
  const url = `postgres://postgres@127.0.0.1:${port}/postgres`;
  let data = join(folder, "postgres");
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(bin, program), args, { ...user, cwd: folder });
  const control = (...args: string[]) => run("pg_ctl", "-D", data, "--wait", ...args);
  const start = () => control("-l", join(data, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ''`, "start");
  // It may have stopped by itself, on a full disk.
  const crash = () => control("-m", "immediate", "stop").catch(() => {});
  await run("initdb", "-D", data, "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync");
  await start();
  return {
    url,
    stop: crash,
    async restart() {
      await crash();
      await start();
    },
    /** Dumps the database, and returns a way to restore it while connections stay open. */
    async dump() {
      const file = join(folder, "dump");
      await run("pg_dump", "-d", url, "--format=custom", "-f", file);
      return async () => {
        await run("pg_restore", "-d", url, "--clean", "--if-exists", "--single-transaction", file);
      };
    },
    /** Makes a standby that gets no later write, and returns a way to promote it at the same address. */
    async standby() {
      const copy = `${data}+`;
      await run("pg_basebackup", "-d", url, "-D", copy, "--checkpoint=fast", "--no-sync");
      await writeFile(join(copy, "standby.signal"), "");
      return async () => {
        await crash();
        await rm(data, { recursive: true });
        data = copy;
        await start();
        await control("promote");
      };
    },
  };
}
