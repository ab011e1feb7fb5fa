import { digest } from "../core/ids.ts";
import { groupBy } from "../core/lists.ts";
import type { Scope } from "../core/scope.ts";
import { lookBack } from "./reading/message-ids.ts";
import type { Destination, EventPiece, ImportedEvent, Outcome } from "./reading/types.ts";

/**
 * Messages with no id, time or session are known only by their words, and two conversations can share some. This
 * tells a later version of an imported conversation, which adds what is new, from another one, which is stored whole.
 * It returns the pieces to send. Those that it leaves out are there already, under other ids.
 */
export async function settleOverlaps(
  destination: Destination,
  scope: Scope,
  pieces: EventPiece[],
): Promise<EventPiece[]> {
  const changed = new Map<EventPiece, EventPiece[]>();
  const placed = pieces.filter(({ placeId }) => placeId !== undefined);
  const rehearse = (events: ImportedEvent[]) => destination.addEvents(scope, events, { learn: false, dryRun: true });
  const outcomes = placed.length > 0 ? await rehearse(placed.map(({ event }) => event)) : [];
  const messages = placed.map((piece, i) => ({ piece, outcome: outcomes[i] as Outcome }));

  for (const thread of groupBy(messages, ({ piece }) => piece.event.session ?? "").values()) {
    const held = thread.map(({ outcome }) => isHeld(outcome));
    if (held.every(Boolean) || !held.some(Boolean)) continue;
    const byPlace = thread.map(({ piece }) => ({ ...piece.event, id: piece.placeId, alias: undefined }));
    const inPlace = (await rehearse(byPlace)).map(isHeld);
    // Such an id is made from the messages before it too, so finding it shows that they are there.
    const known = held.map((each, i) => each || inPlace.slice(i + 1, i + 1 + lookBack).includes(true));
    const firstNew = byPlace[known.indexOf(false)]?.id;
    const last = held.lastIndexOf(true);

    const wasMended = held.some((each, i) => each && !inPlace[i]);
    const mostlyHeld = held.filter(Boolean).length > (last + 1) / 2;
    const wentOnOtherwise = () => last < thread.length - 1 && destination.isFollowed(scope, byPlace[last]?.id ?? "");
    const isAnother = firstNew !== undefined && !wasMended && (!mostlyHeld || (await wentOnOtherwise()));

    for (const [i, { piece, outcome }] of thread.entries()) {
      if (!isAnother && known[i] && !held[i]) changed.set(piece, []);
      if (!isAnother || outcome !== "existing") continue;
      const id = digest(piece.placeId ?? "", firstNew);
      changed.set(piece, [{ ...piece, event: { ...piece.event, id, alias: undefined } }]);
    }
  }
  return pieces.flatMap((piece) => changed.get(piece) ?? piece);
}

const isHeld = (outcome: Outcome) => outcome !== "added";
