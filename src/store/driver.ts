import type { DatabaseConnection, Driver, QueryResult } from "kysely";

export type Execute = <Row>(sql: string, parameters: readonly unknown[]) => Promise<QueryResult<Row>>;

/** A Kysely driver over one function. The stores open connections and transactions themselves. */
export function driverFor(execute: Execute): Driver {
  const unsupported = () => {
    throw new Error("Use Store.transaction, and page instead of streaming.");
  };
  const connection: DatabaseConnection = {
    executeQuery: ({ sql, parameters }) => execute(sql, parameters),
    streamQuery: unsupported,
  };
  return {
    init: async () => {},
    acquireConnection: async () => connection,
    releaseConnection: async () => {},
    destroy: async () => {},
    beginTransaction: unsupported,
    commitTransaction: unsupported,
    rollbackTransaction: unsupported,
  };
}
