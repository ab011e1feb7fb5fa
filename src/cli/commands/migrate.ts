import { defineCommand } from "../command.ts";

export const command = defineCommand({
  about: "Run it as the database's owner when servers run with --no-migrate.",
  examples: ["ingat migrate --store postgres://owner@db/ingat"],
  async run(call) {
    call.settings.migrate = true;
    const store = await call.openStore("create");
    const format = await store.formatVersion(store.db);
    await call.out.result({ format }, `The store is up to date, at format ${format}.`);
  },
});
