import { h } from "../dom.js";
import { learnCard } from "./learn.js";
import { recallCard } from "./recall.js";

export const playground = (call) => h(".tiles.halves", learnCard(call), recallCard(call));
