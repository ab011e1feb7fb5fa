import { ask } from "./dialog.js";
import { badge, button, h, toast, words } from "./dom.js";
import { counted } from "./format.js";
import { go, refresh } from "./route.js";

const shownMemories = 8;

const showCounts = ({ events, memories, revisions }) =>
  `${counted(events, "event")}, ${counted(memories, "memory", "memories")} and ${counted(revisions, "revision")}`;

/** A receipt holds only ids, so their texts are read here. An entity's bookkeeping has none to show. */
async function listMemories(call, heading, ids) {
  const read = (id) =>
    call("memories.get", { id }).catch((error) => error.code !== "not_found" && Promise.reject(error));
  const memories = (await Promise.all(ids.slice(0, shownMemories).map(read))).filter(Boolean);
  if (memories.length === 0) return undefined;
  const rows = memories.map(({ kind, text, field }) => h("li", badge(kind), " ", words(text || field || "(deleted)")));
  const rest = ids.length - shownMemories;
  return h("div", h("h3", heading), h("ul.preview", rows, rest > 0 && h("li.muted", `and ${rest} more`)));
}

/** Shows what erasing `target` would take along, and erases it once that is confirmed. */
export function eraseButton(call, { label = "Erase", title, target }) {
  return button(".danger.writes", label, async () => {
    const preview = await call("forget", { ...target, dryRun: true });
    const { erased = [], refolded = [] } = preview.scopes[0] ?? {};
    ask({
      title,
      body: [
        h("p", "This erases ", h("strong", showCounts(preview)), ". It cannot be undone."),
        await listMemories(call, "Erased along with it", erased),
        await listMemories(call, "Worked out again from what is left", refolded),
      ],
      action: "Erase for good",
      danger: true,
      async submit() {
        toast(`Erased ${showCounts(await call("forget", target))}.`);
        go(target.all ? { scope: undefined } : { memory: undefined });
        refresh();
      },
    });
  });
}
