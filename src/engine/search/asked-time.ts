import { type Query, shownText } from "../../recall/query.ts";
import type { AskedTime } from "../../recall/rank.ts";
import { happeningIn, mayNameTime, periodOfDate, periodOfTurn, timeNamedIn } from "../../recall/time/periods.ts";
import { type NamedScope, readDatedFacts, readRecentEvents } from "../../store/search/found.ts";
import type { Engine } from "../engine.ts";

/** With no model there are no dated facts, so this many of the user's latest turns are read for the times that they speak of. */
const turnsRead = 100;

/** The offset that the user's latest turns were given. A turn with no time of its own has none. */
export function utcOffsetOf(recent: { utcOffset: number }[]): number {
  return recent.find(({ utcOffset }) => utcOffset !== 0)?.utcOffset ?? 0;
}

/** The periods that a query names, and what happens in them. The first scope is the user's own. */
export async function askedTime(
  { store, clock }: Engine,
  query: Query,
  scopes: { named: NamedScope }[],
  utcOffset?: number,
): Promise<AskedTime | undefined> {
  const own = scopes[0]?.named;
  if (!own || !mayNameTime(`${query.text} ${query.previous ?? ""}`)) return undefined;
  const shift = 60_000 * (utcOffset ?? utcOffsetOf(await readRecentEvents(store, own, { limit: 8, length: 0 })));
  const now = clock.now() + shift;
  const named = await timeNamedIn(query, now);
  if (!named) return undefined;

  const facts = (await Promise.all(scopes.map(({ named }) => readDatedFacts(store, named)))).flat();
  const dated = facts.map(({ pk, happenedOn }) => ({
    pk,
    kind: "fact" as "fact" | "event",
    period: periodOfDate(happenedOn),
  }));
  const turns =
    named.central && !named.talking
      ? await readRecentEvents(store, own, { limit: turnsRead, length: 1000, roles: "user" })
      : [];
  for (const { pk, text, time, utcOffset } of turns) {
    const period = await periodOfTurn(shownText(text), time + 60_000 * utcOffset);
    if (period) dated.push({ pk, kind: "event", period });
  }
  return {
    central: named.central,
    rest: named.rest,
    periods: named.upcoming ? [] : named.periods.map(({ from, to }) => ({ from: from - shift, to: to - shift })),
    happening: happeningIn(named.periods, dated, now),
  };
}
