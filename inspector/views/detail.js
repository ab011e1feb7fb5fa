import { h } from "../dom.js";
import { link } from "../route.js";

/** @param {Child} body */
export const detailFrame = (body) =>
  h(".card.sheet", link(".button.quiet.close", { memory: undefined }, "Close"), body);
