import type { TokenUsage } from "../core/contracts.ts";
import type { Db } from "./store.ts";

export async function addUsage(
  db: Db,
  bank: string,
  model: string,
  { inputTokens, outputTokens }: TokenUsage,
): Promise<void> {
  await db
    .insertInto("usage")
    .values({ bank, model, calls: 1, input_tokens: inputTokens, output_tokens: outputTokens })
    .onConflict((conflict) =>
      conflict.columns(["bank", "model"]).doUpdateSet((eb) => ({
        calls: eb("usage.calls", "+", 1),
        input_tokens: eb("usage.input_tokens", "+", inputTokens),
        output_tokens: eb("usage.output_tokens", "+", outputTokens),
      })),
    )
    .execute();
}

export function usageOf(db: Db, bank: string) {
  return db
    .selectFrom("usage")
    .select(["model", "calls", "input_tokens as inputTokens", "output_tokens as outputTokens"])
    .where("bank", "=", bank)
    .orderBy("model")
    .execute();
}
