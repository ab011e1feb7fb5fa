import { parseArgs } from "node:util";
import { benchDatabase, postgresMissing } from "../peers/database.ts";
import { archive } from "./archive.ts";
import { bulkRecord } from "./embedding.ts";
import { footprint } from "./footprint.ts";
import { longHistories } from "./history.ts";
import { longChats, longTexts } from "./long-texts.ts";
import { mem0Embedded, mem0OnPostgres, textbook } from "./peers.ts";
import { profileRead } from "./profile.ts";
import { largeScope, otherUsers, tenThousand } from "./search.ts";
import type { Row } from "./timing.ts";
import { vectorRecall } from "./vectors.ts";

const measures = {
  search: tenThousand,
  large: largeScope,
  vectors: vectorRecall,
  profile: profileRead,
  record: bulkRecord,
  "long-chats": longChats,
  "long-texts": longTexts,
  history: longHistories,
  textbook,
  "mem0-postgres": mem0OnPostgres,
  "mem0-embedded": mem0Embedded,
  archive,
  others: otherUsers,
  memory: footprint,
};

const { values: flags } = parseArgs({
  options: {
    only: { type: "string", default: Object.keys(measures).join() },
    // The stores are built once and kept here, and in the database ingat_bench_speed. Remove both together.
    work: { type: "string", default: ".cache/bench-speed" },
    postgres: { type: "string", default: process.env.INGAT_TEST_POSTGRES ?? "" },
  },
});

if (!flags.postgres) console.error(postgresMissing);
const database = flags.postgres ? await benchDatabase(flags.postgres, "ingat_bench_speed") : undefined;
const rows: Row[] = [];
for (const name of flags.only.split(",")) {
  if (!measures[name]) throw new Error(`Unknown measure "${name}". Choose from ${Object.keys(measures).join(", ")}.`);
  console.error(`Measuring ${name}…`);
  const measured = await measures[name]({ folder: flags.work, postgres: database?.url });
  for (const { measure, ingat, ratio } of measured)
    console.error(`  ${measure}: ${ingat} ${ratio ? `(${ratio})` : ""}`);
  rows.push(...measured);
}
console.table(rows, ["measure", "ingat", "against", "ratio", "target", "met"]);
// mem0 has no way to close its connections.
process.exit(0);
