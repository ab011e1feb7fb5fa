export { hashEmbedder } from "./hash-embedder.ts";
export { type ManualClock, manualClock } from "./manual-clock.ts";
export { type ScriptedModel, type ScriptedRule, scriptedModel } from "./scripted-model.ts";
