import { asEvents, metered, type Row, type Run, ratio, unlessBadReply, withScope } from "./harness.ts";
import { sampleDialogues } from "./sample.ts";

export async function benchSummaries({ model, data, size, split }: Run): Promise<Row[]> {
  const items = sampleDialogues(data, size, split);
  const row = await metered("Ingat", model, async () => {
    const count = { kept: 0, rejected: 0, none: 0 };
    for (const { turns } of items) {
      await withScope(model, { learning: { facts: false } }, async (scope, memory) => {
        const session = scope.session("s");
        await scope.record(asEvents(turns));
        await session.end({ wait: true }).catch(unlessBadReply);
        const summary = await session.summary();
        count.kept += summary?.value.length ?? 0;
        count.none += Number(!summary);
        count.rejected += (await memory.status()).rejected.filter(({ target }) => target === "summary").length;
      });
    }
    const points = count.kept + count.rejected;
    return {
      sessions: items.length,
      points,
      rejected: ratio(count.rejected, points),
      "left with no summary": count.none,
    };
  });
  return [row];
}
