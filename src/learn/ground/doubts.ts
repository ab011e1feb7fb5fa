import { readWords, type Word } from "../language/words.ts";

export interface Said extends Word {
  /** Said by the user, or offered by the assistant and accepted. */
  owned: boolean;
}

/** A claim's word, and each place where its quotes say it. */
export interface Backing {
  word: Word;
  by: Said[];
}

/** How a claim's words must have been said. */
export interface Reading {
  /**
   * A `statement` is a sentence with its own subject. A `value` must be affirmed, and an `own` one
   * must be affirmed of the user. A `mention` need only occur.
   */
  as: "statement" | "own" | "value" | "mention";
  /** The name and description of the field, which may itself speak of dislikes, aims or other people. */
  label?: string;
}

/** Why words that were all said may not have been meant as claimed. */
export function doubtAbout(backing: Backing[], { as, label = "" }: Reading): string | undefined {
  const onlySaid = (test: (said: Said, claimed: Word) => boolean) =>
    backing.some(({ word, by }) => by.every((said) => test(said, word)));
  if (onlySaid(({ owned }) => !owned)) return "The assistant said it, and the user did not take it up.";
  if (as === "mention") return undefined;

  if (onlySaid((said, claimed) => said.minus !== claimed.minus)) return "Its quote gives that number another sign.";

  const field = readWords(label);
  const denied = backing.filter(({ word }) => word.negated);
  if (denied.length > 0 && !denied.some(({ by }) => by.some(({ negated }) => negated))) {
    return "It denies what its quote does not deny.";
  }
  const ofDislikes = field.some(({ negated, form }) => negated || /^(allerg|restrict|exclu)/.test(form));
  if (!ofDislikes && onlySaid((said, claimed) => said.negated && !claimed.negated)) return "Its quote denies it.";

  const ofAims = /goal|wish|aspir|plans?\b.* to|previous|past|former/i.test(label);
  const supposes = as !== "statement" && backing.some(({ word }) => word.unreal);
  if (denied.length === 0 && !ofAims && !supposes && onlySaid((said, claimed) => said.unreal && !claimed.unreal)) {
    return "Its quote says it of the past, or only supposes it.";
  }
  if (as === "statement" && onlySaid((said, claimed) => said.wished && !claimed.wished && claimed.about === "self")) {
    return "Its quote only wishes for it.";
  }

  const ofOthers = field.some(({ about }) => about === "other") || /\bpets?\b|family|contact|recipient/i.test(label);
  const personal = ({ about }: Word) =>
    as === "own" ? !ofOthers && about !== "other" : as === "statement" && about === "self";
  return onlySaid((said, claimed) => said.about === "other" && personal(claimed))
    ? "Its quote says it of someone else."
    : undefined;
}
