import { countTokens } from "../../src/core/tokens.ts";
import { resolveEmbedder } from "../../src/models/index.ts";
import { eventOf, readItems } from "../recall/sets.ts";
import { turn } from "./corpus.ts";
import { open } from "./fixtures.ts";
import { question } from "./search.ts";
import { compared, medians, type Row } from "./timing.ts";

/** 200 turns of about 150 characters, against 200 that each join a hundred of those. */
export async function longTexts(): Promise<Row[]> {
  const memory = await open({ store: ":memory:" });
  const contexts = {};
  for (const times of [1, 100]) {
    const scope = memory.scope({ times: String(times) });
    const textOf = (n: number) => Array.from({ length: times }, (_, i) => turn("long", n + 200 * i).text).join(" ");
    await scope.record(
      Array.from({ length: 200 }, (_, n) => ({ ...turn("long", n), text: textOf(n) })),
      { learn: false },
    );
    contexts[times] = (round: number) => scope.context(question(round));
  }
  await memory.settle();
  const times = await medians(contexts, { rounds: 60 });
  await memory.close();
  return [compared("A context over texts 100 times as long", times[100], ["short ones", times[1]], 3)];
}

/** Long chats with an assistant, from the `beam` set, against embedding every window of every turn. */
export async function longChats(): Promise<Row[]> {
  const chats = readItems("beam", "all").map(({ turns }) => turns.slice(100, 120));
  const alone = resolveEmbedder("local");
  const memory = await open({ store: ":memory:", embedder: "local" });
  const fill = async (round: number) => {
    await memory.scope({ round: String(round) }).record(chats[round].map(eventOf), { learn: false });
    await memory.settle();
  };
  const whole = async (round: number) => {
    const windows = await Promise.all(chats[round].map(({ text }) => alone.windows(text)));
    await alone.embed(windows.flat(), { purpose: "document" });
  };
  const times = await medians({ fill, whole }, { rounds: chats.length - 1, warmUp: 1 });
  await Promise.all([memory.close(), alone.close()]);
  const tokens = Math.round(
    countTokens(
      chats
        .flat()
        .map(({ text }) => text)
        .join("\n"),
    ) / chats.length,
  );
  return [
    compared(`Storing about ${tokens} tokens of a long chat`, times.fill, ["embedding all of it", times.whole], 0.33),
  ];
}
