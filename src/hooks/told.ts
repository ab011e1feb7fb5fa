import type { Session } from "../api/handles/sessions.ts";
import { asInformation, type Note, showNotes } from "../core/notes.ts";

const mostRemembered = 200;

/** Shows the notes that this session has not had yet. Their ids are kept in its state. */
export async function tellOnce(session: Session, notes: Note[]): Promise<string> {
  if (notes.length === 0) return "";
  const told = await toldIn(session);
  const fresh = notes.filter(({ id }) => !told.includes(id));
  if (fresh.length > 0)
    await session.setState({ told: [...told, ...fresh.map(({ id }) => id)].slice(-mostRemembered) });
  return showNotes(asInformation, fresh);
}

/** For when the agent has lost its context. */
export async function forgetTold(session: Session): Promise<void> {
  if ((await toldIn(session)).length > 0) await session.setState({ told: null });
}

async function toldIn(session: Session): Promise<unknown[]> {
  const { told } = await session.state();
  return Array.isArray(told) ? told : [];
}
