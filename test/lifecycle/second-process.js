import { DatabaseSync } from "@photostructure/sqlite";

const database = new DatabaseSync(process.argv[2], { timeout: 5000 });
process.on("message", (sql) => {
  database.exec(sql);
  process.send("done");
});
