import { execFile } from "node:child_process";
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

/** A PostgreSQL of the benchmark's own, since it is crashed and starved of space. */
export async function startPostgres(bin: string, folder: string) {
  const [data, port] = [join(folder, "postgres"), await freePort()];
  // PostgreSQL refuses to run as root.
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : {};
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(bin, program), ["-D", data, ...args], { ...user, cwd: folder });
  const start = () => run("pg_ctl", "--wait", "-l", join(data, "log"), "-o", `-p ${port} -h 127.0.0.1 -k ''`, "start");
  // It may have stopped by itself, on a full disk.
  const crash = () => run("pg_ctl", "--wait", "-m", "immediate", "stop").catch(() => {});
  await run("initdb", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync");
  await start();
  return {
    url: `postgres://postgres@127.0.0.1:${port}/postgres`,
    stop: crash,
    async restart() {
      await crash();
      await start();
    },
  };
}
