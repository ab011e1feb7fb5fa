import { rmSync } from "node:fs";
import { resolveEmbedder } from "../../src/models/index.ts";
import { questions, turn } from "./corpus.ts";
import { locate, open, type Workplace } from "./fixtures.ts";
import { medians, ms, type Row } from "./timing.ts";

const turnsPerRound = 300;

export async function bulkRecord(place: Workplace): Promise<Row[]> {
  const { store } = locate(place, "sqlite", "bulk");
  const alone = resolveEmbedder("local");
  const memory = await open({ store, embedder: "local" });
  const batch = (round: number) =>
    Array.from({ length: turnsPerRound }, (_, i) => ({ ...turn("bulk", round * turnsPerRound + i), id: undefined }));
  const record = async (round: number) => {
    await memory.scope({ user_id: "bulk" }).record(batch(round), { learn: false });
    await memory.settle();
  };
  const embed = (round: number) =>
    alone.embed(
      batch(round).map(({ speaker, text }) => `${speaker}: ${text}`),
      { purpose: "document" },
    );
  const times = await medians({ record, embed }, { rounds: 5, warmUp: 1 });
  const { query } = await medians(
    { query: (round) => alone.embed([questions[round]], { purpose: "query" }) },
    { rounds: 50 },
  );
  await Promise.all([memory.close(), alone.close()]);
  rmSync(store);

  const rate = (time: number) => `${Math.round((1000 * turnsPerRound) / time)} turns/s`;
  const ratio = times.embed / times.record;
  return [
    {
      measure: "Bulk record",
      ingat: rate(times.record),
      against: `embedder alone: ${rate(times.embed)}`,
      ratio: Number(ratio.toFixed(2)),
      target: "≥ 0.8",
      met: ratio >= 0.8,
    },
    { measure: "Embedding a query, default embedder", ingat: ms(query) },
  ];
}
