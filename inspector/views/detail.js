import { h } from "../dom.js";
import { link } from "../route.js";

export const detailFrame = (body) =>
  h(".card.sheet", link(".button.quiet.close", { memory: undefined }, "Close"), body);
