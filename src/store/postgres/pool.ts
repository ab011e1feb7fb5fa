import { IngatError, messageOf } from "../../core/errors.ts";

/** The part of `pg.Pool` that Ingat calls, so that your own pool fits whatever its version. */
export interface PostgresPool {
  connect(): Promise<PostgresClient>;
}

export interface PostgresClient {
  query(config: { text: string; values: unknown[] }): Promise<{ rows: unknown[]; rowCount: number | null }>;
  release(destroy?: boolean): void;
  on(event: "error", listener: (error: Error) => void): unknown;
  removeListener(event: "error", listener: (error: Error) => void): unknown;
}

export async function createPool(url: string): Promise<PostgresPool & { end(): Promise<void> }> {
  const { default: pg } = await import("pg");
  const pool = new pg.Pool({
    connectionString: url,
    connectionTimeoutMillis: 15_000,
    // The system's own delay is two hours.
    keepAlive: true,
    keepAliveInitialDelayMillis: 10_000,
    // For a server that holds the connection and never answers. The URL can set another.
    query_timeout: 300_000,
    allowExitOnIdle: true,
  });
  // An idle connection that dies is dropped by the pool; unheard, its error would end the process.
  pool.on("error", () => {});
  return pool;
}

/** The second form is that of a server whose `bytea_output` is `escape`. */
function asBytes(text: string): Buffer {
  if (text.startsWith("\\x")) return Buffer.from(text.slice(2), "hex");
  const byte = (_: string, code: string) => (code === "\\" ? code : String.fromCharCode(Number.parseInt(code, 8)));
  return Buffer.from(text.replace(/\\(\\|[0-7]{3})/g, byte), "latin1");
}

const asNumber = (text: string) => Number(text);
const parsers: Record<number, (text: string) => unknown> = {
  16: (text) => text === "t",
  17: asBytes,
  20: asNumber,
  21: asNumber,
  23: asNumber,
  700: asNumber,
  701: asNumber,
  1700: asNumber,
};

/** Sent with each query, so that a caller's own parsers neither change our rows nor are changed. */
export const types = { getTypeParser: (oid: number) => parsers[oid] ?? ((text: string) => text) };

export function sqlState(error: unknown): string | undefined {
  const { code, severity } = error as { code?: string; severity?: string };
  return severity === undefined ? undefined : code;
}

/** Connection, sign-in, resource, operator and system faults, and whatever never reached the server. */
export function explain(error: unknown): unknown {
  const state = sqlState(error);
  if (state !== undefined && !/^(08|25006|25P0[34]|28|3D|42501|53|55P03|57|58)/.test(state)) return error;
  return new IngatError("store_unavailable", `PostgreSQL cannot be used: ${messageOf(error)}.`, { cause: error });
}
