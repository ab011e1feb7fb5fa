import { createHash } from "node:crypto";

export type Split = "report" | "tune";

const digest = (text: string) => createHash("sha256").update(text).digest("hex");

/** The same items on every run. A third of each set is for tuning, and never appears in a report. */
export function sample<Item extends { id: string }>(items: Item[], size: number, split: Split): Item[] {
  return items
    .filter(({ id }) => (Number.parseInt(digest(`split ${id}`).slice(0, 8), 16) % 3 === 0) === (split === "tune"))
    .map((item) => ({ item, rank: digest(`rank ${item.id}`) }))
    .sort((a, b) => a.rank.localeCompare(b.rank))
    .slice(0, size)
    .map(({ item }) => item);
}

/** Halves that each begin with a turn of the user. */
export function inTwoParts<Turn>(turns: Turn[]): Turn[][] {
  const middle = Math.ceil(turns.length / 4) * 2;
  return [turns.slice(0, middle), turns.slice(middle)];
}

/** Dialogues of one schema, those of the same schema together, so that a model can reuse its prompt's state. */
export function sampleDialogues(data, size: number, split: Split) {
  const single = data.items.filter(({ schemas }) => schemas.length === 1);
  return sample(single, size, split).sort((a, b) => a.schemas[0].localeCompare(b.schemas[0]));
}
