import { existsSync } from "node:fs";
import { asProfileConfigs } from "../api/handles/schemas.ts";
import { untilAborted } from "../core/abort.ts";
import type { ProfileConfig } from "../core/bank.ts";
import type { EmbedderRuntime } from "../core/contracts.ts";
import { IngatError, messageOf, throwIfAborted } from "../core/errors.ts";
import { canonicalJson, own } from "../core/json.ts";
import { compileProfile } from "../core/profile-schema.ts";
import { describeBank } from "../engine/banks.ts";
import { isSameEmbedder } from "../engine/search/vector-space.ts";
import { readFailures } from "../hooks/failures.ts";
import { localWeightsDownload, resolveEmbedder, resolveModel } from "../models/index.ts";
import { findBank } from "../store/banks.ts";
import { countJobs } from "../store/jobs.ts";
import { hasVectors, readEmbedders } from "../store/search/embedders.ts";
import type { Store } from "../store/store.ts";
import type { Call } from "./call.ts";
import { agentStore, hookFailureLog } from "./paths.ts";
import { showTally } from "./queue.ts";
import { counted, showTime } from "./terminal-text.ts";

type Finding = { check: string; state: "ok" | "warning" | "failed"; detail: string };
type Verdict = [state: Finding["state"], detail: string];

const modelDeadlineMs = 60_000;

/** One check that fails does not stop the others. */
export async function runChecks(call: Call): Promise<Finding[]> {
  const findings: Finding[] = [];
  async function check(name: string, judge: () => Promise<Verdict>): Promise<void> {
    const [state, detail] = await untilAborted(judge(), call.signal).catch(
      (error): Verdict => ["failed", messageOf(error)],
    );
    throwIfAborted(call.signal);
    findings.push({ check: name, state, detail });
  }

  let store: Store | undefined;
  await check("store", async () => {
    if (call.storeIsMissing) return ["warning", `There is no store at ${call.settings.store} yet.`];
    call.settings.migrate = false;
    store = await call.openStore("refuse");
    return checkStore(call, store);
  });
  await check("schemas", () => checkSchemas(call, store));
  await check("model", () => checkModel(call));
  await check("embedder", () => checkEmbedder(call, store));
  const opened = store;
  if (opened) await check("queue", () => checkQueue(call, opened));
  if (existsSync(agentStore()) || existsSync(hookFailureLog())) await check("hooks", async () => checkHooks());
  return findings;
}

function checkHooks(): Verdict {
  const since = new Date(Date.now() - 7 * 86_400_000).toISOString();
  const failures = readFailures(hookFailureLog()).filter(({ time }) => time > since);
  const last = failures.at(-1);
  if (!last) return ["ok", "No failure in the last week. `ingat doctor --this-project` checks their store."];
  const count = `${counted(failures.length, "failure")} in the last week, listed in ${hookFailureLog()}`;
  return ["warning", `${count}. The last, at ${showTime(last.time)} UTC: ${last.message}`];
}

async function checkStore({ settings }: Call, store: Store): Promise<Verdict> {
  const format = `format ${await store.formatVersion(store.db)}`;
  if (store.kind === "postgres") return ["ok", `PostgreSQL, ${format}.`];
  const [first] = await store.query<{ quick_check: string }>("pragma quick_check(1)", []);
  if (first?.quick_check !== "ok") return ["failed", `${settings.store} is damaged: ${first?.quick_check}`];
  return ["ok", `SQLite at ${settings.store}, ${format}.`];
}

async function checkSchemas({ settings }: Call, store: Store | undefined): Promise<Verdict> {
  const inFile: Record<string, ProfileConfig> = asProfileConfigs(settings.bankSettings.profiles ?? {});
  for (const [id, { schema }] of Object.entries(inFile)) compileProfile(id, schema);
  const row = store && (await findBank(store.db, settings.bank));
  const stored = row ? describeBank(row).config.profiles : {};
  const ids = Object.keys({ ...stored, ...inFile });
  const differing = ids.filter(
    (id) => own(inFile, id) && own(stored, id) && canonicalJson(inFile[id]) !== canonicalJson(stored[id]),
  );
  if (differing.length > 0)
    return ["warning", `The bank has another version of ${differing.join(", ")}. \`ingat configure\` replaces it.`];
  return ["ok", ids.length > 0 ? `${counted(ids.length, "profile")}: ${ids.join(", ")}.` : "No profiles."];
}

async function checkModel(call: Call): Promise<Verdict> {
  const option = call.settings.model;
  const model = option ? resolveModel(option) : undefined;
  if (!model) {
    if (option === false) return ["ok", "Turned off."];
    return ["warning", "None is set, so nothing is learned. Give --model-url and --model-name, or --model local."];
  }
  call.closeLater({ close: async () => model.close?.() });
  const { cached, bytes } = localWeightsDownload();
  if (option === "local" && !cached) return ["warning", `Its first use downloads ${(bytes / 1e9).toFixed(1)} GB.`];
  if (typeof option === "object" && "gguf" in option && option.gguf.startsWith("hf:"))
    return ["warning", `${model.id} was not tried, since that may download it.`];
  const deadline = AbortSignal.timeout(modelDeadlineMs);
  const messages = [{ role: "user" as const, content: "Reply with the one word: ready" }];
  try {
    await model.generate({ task: "check", messages, maxTokens: 64, signal: deadline });
  } catch (error) {
    if (deadline.aborted) return ["failed", `${model.id} gave no answer in ${modelDeadlineMs / 1000} seconds.`];
    // A reply that ran past the limit still shows that the model is there.
    if (!(error instanceof IngatError && error.code === "bad_model_reply")) throw error;
    return ["warning", error.message];
  }
  return ["ok", `${model.id} answers.`];
}

async function checkEmbedder(call: Call, store: Store | undefined): Promise<Verdict> {
  const embedder = resolveEmbedder(call.settings.embedder, { onProgress: (progress) => call.out.progress(progress) });
  if (!embedder) return ["ok", "Turned off, so search is by keyword alone."];
  await call.closeLater(embedder).embed(["hello"], { purpose: "query" });
  const other = store && (await otherEmbedder(store, embedder));
  if (other) return ["failed", `The store's vectors come from ${other}. Use that, or run \`ingat reembed\`.`];
  return ["ok", `${embedder.id} answers, with ${embedder.dimensions} dimensions.`];
}

async function otherEmbedder({ db }: Store, embedder: EmbedderRuntime): Promise<string | undefined> {
  const active = (await readEmbedders(db)).find(({ role }) => role === "active");
  return active && !isSameEmbedder(active, embedder) && (await hasVectors(db, active.pk)) ? active.id : undefined;
}

async function checkQueue({ settings }: Call, { db }: Store): Promise<Verdict> {
  const counts = await countJobs(db, { banks: [settings.bank] });
  const [pending, failed] = [0, 1].map((parked) => counts.find((row) => row.parked === parked));
  if (failed) return ["warning", `Failed: ${showTally(failed)}. See \`ingat status\`, then \`ingat retry\`.`];
  return ["ok", pending ? `Pending: ${showTally(pending)}.` : "Empty."];
}
