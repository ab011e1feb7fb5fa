// Whether default contexts hold what everyday requests need, and nothing stale, after a made-up year of chats.
import type { Model } from "../../src/core/contracts.ts";
import { type MemoryOptions, openMemory } from "../../src/index.ts";
import { manualClock } from "../../src/testing/index.ts";
import { english } from "./english.ts";
import { german } from "./german.ts";
import type { Request, Year } from "./year.ts";

export const years = { english, german };
const user = { user_id: "bench" };

/** A chat's lines alternate between the user and the assistant, a minute apart. */
function eventsOf(start: string, chat: string) {
  const lines = chat.trim().split(/\n\s*/);
  return lines.map((text, i) => ({
    text,
    role: i % 2 === 0 ? "user" : "assistant",
    session: start.slice(0, 10),
    time: start.replace(/:00(?=[+-])/, `:${String(i).padStart(2, "0")}`),
  }));
}

/** Learns each chat on its day, ends every third session, and lets the rest age. */
export async function live(year: Year, options: MemoryOptions) {
  const chats = Object.entries(year.chats);
  const clock = manualClock(chats[0][0]);
  const memory = await openMemory({ store: ":memory:", worker: false, clock, ...options });
  const scope = memory.scope(user);
  for (const [i, [start, chat]] of chats.entries()) {
    clock.advance(Date.parse(start) + 3_600_000 - clock.now());
    await scope.remember(eventsOf(start, chat));
    if (i % 3 === 2) await scope.session(start.slice(0, 10)).end({ wait: true });
    await memory.maintain();
  }
  clock.advance(Date.parse(year.askedAt) - clock.now());
  await memory.settle();
  return memory;
}

/** What is wrong with a context: nothing, when it is right. */
function faultsOf(year: Year, { needs, past }: Request, text: string): string[] {
  const current = past ? [] : text.split("\n").filter((line) => !year.ended.test(line));
  return [
    ...needs.filter((need) => !need.test(text)).map((need) => `lacks ${need}`),
    ...current.filter((line) => year.stale.some((stale) => stale.test(line))).map((line) => `stale: ${line}`),
    ...(year.forgotten.test(text) ? ["shows what was to be forgotten"] : []),
  ];
}

export async function ask(year: Year, memory) {
  const counts = { requests: year.requests.length, right: 0, "with every rule": 0, tokens: 0 };
  for (const request of year.requests) {
    const messages = [request.says].flat().map((text, i) => ({ role: i % 2 === 0 ? "user" : "assistant", text }));
    const { text, standing, tokens } = await memory.scope(user).context(messages);
    const faults = faultsOf(year, request, text);
    if (faults.length > 0) console.error(`${messages.at(-1).text}\n  ${faults.join("\n  ")}`);
    counts.right += Number(faults.length === 0);
    counts["with every rule"] += Number(year.rules.every((rule) => rule.test(standing)));
    counts.tokens += tokens;
  }
  return { ...counts, tokens: Math.round(counts.tokens / counts.requests) };
}

export function benchYears({ model }: { model: Model }) {
  return Promise.all(
    Object.entries(years).map(async ([system, year]) => {
      const memory = await live(year, { model });
      return { system, ...(await ask(year, memory).finally(() => memory.close())) };
    }),
  );
}
