import type { ScopedMemory } from "../api/handles/scoped-memory.ts";
import { showNotes } from "../core/notes.ts";
import { statedConventions } from "./conventions.ts";

interface Start {
  session: string;
  /** The session goes on from a transcript that the agent has. */
  continues: boolean;
  learns: boolean;
}

/** With the conventions, this stays inside what both hosts take. */
const maxTokens = 1500;

/** What an agent is told when a session starts: the standing rules, and where the last session ended. */
export async function briefing(project: ScopedMemory, { session, continues, learns }: Start): Promise<string> {
  const context = await project.context("", {
    maxTokens,
    limit: 0,
    recent: continues ? 0 : 2,
    excludeSession: session,
  });
  const conventions = learns ? [] : await statedConventions(project);
  const heading = "The user said these in earlier sessions on this project. Where two disagree, the later holds.";
  return [showNotes(heading, conventions), continues ? context.standing : context.text].filter(Boolean).join("\n");
}
