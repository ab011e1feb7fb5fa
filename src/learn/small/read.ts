import { type Findings, merged } from "../ground/findings.ts";
import type { Slot } from "../ground/profile.ts";
import type { LearnInput } from "../input.ts";
import type { Passage } from "../passages.ts";
import { fillProfile } from "./profile.ts";
import { readStatements } from "./statements.ts";

/** Extraction for a small model: many narrow questions, with code doing whatever it can. */
export async function readSimply(input: LearnInput, passages: Passage[], slots: Slot[]): Promise<Findings> {
  const speakers = new Set(passages.flatMap(({ event }) => (event.role === "user" ? (event.speaker ?? []) : [])));
  const findings: Findings[] = [];
  // Among several speakers it cannot tell whose profile it is.
  for (const { schema } of speakers.size > 1 ? [] : input.profiles) {
    findings.push(
      await fillProfile(
        input,
        passages,
        slots.filter(({ profile }) => profile === schema.id),
      ),
    );
  }
  return merged([...findings, await readStatements(input, passages)]);
}
