import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync, type DatabaseSyncInstance, type StatementSyncInstance } from "@photostructure/sqlite";
import type { QueryResult } from "kysely";
import { IngatError, messageOf } from "../../core/errors.ts";

const busyLimitMs = 30_000;
const longestRewriteMs = 3_600_000;
const cachedStatements = 300;
const busyCodes = new Set([5, 6]);
// READONLY, IOERR, CORRUPT, FULL, CANTOPEN, PROTOCOL, NOTADB
const unavailableCodes = new Set([8, 10, 11, 13, 14, 15, 26]);
// CORRUPT, NOTADB
const lastingCodes = new Set([11, 26]);

interface Prepared {
  statement: StatementSyncInstance;
  returnsRows: boolean;
}

/** The driver's `all()` throws with SQLite's message but without its code. */
const codesByMessage = new Map([
  ["database is locked", 5],
  ["database table is locked", 6],
  ["attempt to write a readonly database", 8],
  ["disk I/O error", 10],
  ["database disk image is malformed", 11],
  ["database or disk is full", 13],
  ["unable to open database file", 14],
  ["locking protocol", 15],
  ["file is not a database", 26],
]);

function resultCode(error: unknown): number {
  return ((error as { errcode?: number }).errcode ?? codesByMessage.get(messageOf(error)) ?? 0) & 0xff;
}

/** One SQLite connection, shared by turns. While a long transaction has the turn, reads use a second one. */
export class Connection {
  readonly #path: string;
  readonly #database: DatabaseSyncInstance;
  readonly #statements = new Map<string, Prepared>();
  #lastTurn: Promise<unknown> = Promise.resolve();
  #turns = 0;
  #reader: Connection | undefined;

  constructor(path: string) {
    this.#path = path;
    // SQLite's own busy timeout would block the event loop, and with it a writer in this process.
    this.#database = new DatabaseSync(path, { timeout: 0 });
  }

  get inTransaction(): boolean {
    return this.#database.isTransaction;
  }

  /** Runs a statement at once. Only for whoever holds the turn. */
  run<Row>(sql: string, parameters: readonly unknown[] = []): QueryResult<Row> {
    const { statement, returnsRows } = this.#prepare(sql);
    if (returnsRows) return { rows: statement.all(...parameters) as Row[] };
    return { rows: [], numAffectedRows: BigInt(statement.run(...parameters).changes) };
  }

  /** Runs a statement outside any transaction. */
  async execute<Row>(sql: string, parameters: readonly unknown[] = []): Promise<QueryResult<Row>> {
    if (this.#turns > 0 && this.#path !== ":memory:" && sql.startsWith("select")) {
      // Most transactions are over by then.
      await nextTurn();
      if (this.#turns > 0 && this.#database.isOpen) {
        this.#reader ??= new Connection(this.#database.location() ?? this.#path);
        return this.#reader.execute(sql, parameters);
      }
    }
    if (this.#turns === 0) {
      try {
        return this.run(sql, parameters);
      } catch (error) {
        if (!busyCodes.has(resultCode(error))) throw this.#explain(error);
      }
    }
    return this.withTurn(async () => this.run<Row>(sql, parameters));
  }

  /** Gives `work` the connection to itself, and runs it again while another process holds the lock. */
  async withTurn<T>(work: () => Promise<T>): Promise<T> {
    let deadline = performance.now() + busyLimitMs;
    for (let attempt = 1; ; attempt++) {
      this.#turns++;
      const turn = this.#lastTurn.then(work);
      this.#lastTurn = turn.catch(() => {}).then(() => this.#turns--);
      try {
        return await turn;
      } catch (error) {
        if (!busyCodes.has(resultCode(error))) throw this.#explain(error);
        if (this.#isBeingRewritten()) deadline = performance.now() + busyLimitMs;
        if (performance.now() > deadline) throw this.#explain(error);
      }
      await sleep(1 + Math.random() * Math.min(attempt, 10));
    }
  }

  async close(): Promise<void> {
    await this.withTurn(async () => {
      await this.#reader?.close();
      this.#statements.clear();
      if (this.#database.isOpen) this.#database.close();
    });
  }

  /** An erasure's rewrite holds the lock for as long as the file takes to copy, and is worth waiting for. */
  #isBeingRewritten(): boolean {
    try {
      return this.run("select 1 from rewrites where started_at > ?", [Date.now() - longestRewriteMs]).rows.length > 0;
    } catch {
      // The store is still being opened or migrated.
      return false;
    }
  }

  #prepare(sql: string): Prepared {
    let prepared = this.#statements.get(sql);
    if (prepared) return prepared;
    const statement = this.#database.prepare(sql);
    prepared = { statement, returnsRows: statement.columns().length > 0 };
    if (this.#statements.size >= cachedStatements) this.#statements.clear();
    this.#statements.set(sql, prepared);
    return prepared;
  }

  #explain(error: unknown): unknown {
    if (error instanceof IngatError) return error;
    if (!this.#database.isOpen) return new IngatError("closed", "This memory has been closed.", { cause: error });
    const code = resultCode(error);
    if (!busyCodes.has(code) && !unavailableCodes.has(code)) return error;
    return new IngatError("store_unavailable", `The store ${this.#path} cannot be used: ${messageOf(error)}.`, {
      cause: error,
      retryable: !lastingCodes.has(code),
    });
  }
}
