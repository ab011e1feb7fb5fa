import { card, h } from "../dom.js";
import { counted, scopeLabel } from "../format.js";
import { loaded } from "../loading.js";
import { link } from "../route.js";

const shownScopes = 12;

/** @param {Call} call @param {Grant} grant */
export function welcome(call, grant) {
  const playground = { scope: grant.scope ?? { user_id: "playground" }, tab: "playground" };
  return loaded(async () => {
    const [scopes, { profiles }] = await Promise.all([call("scopes", { limit: shownScopes }), call("config", {})]);
    const schemas = counted(Object.keys(profiles).length, "profile schema");
    return [
      h("h1", scopes.length > 0 ? "Whose memory?" : "Nothing is remembered yet"),
      h("p.muted", `The bank “${call.bank}” has ${schemas}. A scope is one user's, agent's or project's memory.`),
      scopes.length > 0 &&
        h(
          ".tiles",
          scopes.map((scope) => link(".card.tile", { scope }, scopeLabel(scope))),
        ),
      card(
        "Try it",
        link(".button.primary", playground, "Open the playground"),
        h(
          ".padded",
          h("p", "Paste a conversation, see what is learned, and ask for it back. Or record from a terminal:"),
          h("pre", 'ingat record "I moved to Lyon last week." --scope user_id=ana'),
        ),
      ),
    ];
  });
}
