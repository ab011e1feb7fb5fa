import type { MemoryOptions } from "../api/open.ts";
import type { BankSettings, ConfigFile } from "./config-file.ts";
import { type CommonValues, usageError } from "./flags.ts";
import { agentStore, expandHome } from "./paths.ts";

/** What the flags, the variables and the config file come to. The first of these that speaks wins. */
export interface Settings
  extends Pick<MemoryOptions, "postgresSchema" | "migrate" | "model" | "embedder" | "reranker"> {
  store: string;
  /** No flag, variable or file named the store. */
  storeIsDefault: boolean;
  bank: string;
  redact: "secrets" | "none" | undefined;
  bankSettings: BankSettings;
}

interface ModelLayer {
  off?: boolean;
  inProcess?: string;
  url?: string;
  name?: string;
  apiKey?: string;
}

const modelLayer = (values: CommonValues): ModelLayer => ({
  off: values.noModel,
  inProcess: values.model,
  url: values.modelUrl,
  name: values.modelName,
  apiKey: values.modelApiKey,
});

const embedderLayer = (values: CommonValues): ModelLayer => ({
  off: values.noEmbedder,
  inProcess: values.embedder,
  url: values.embedderUrl,
  name: values.embedderName,
  apiKey: values.embedderApiKey,
});

/** The layers that choose a kind of model are not mixed, so `--model local` is not spoilt by `INGAT_MODEL_URL`. */
function choose(role: "model" | "embedder", layers: ModelLayer[], inFile: unknown): unknown {
  const chosen = layers.find((layer) => layer.off || layer.inProcess || layer.url || layer.name);
  if (chosen?.off) return false;
  if (chosen?.inProcess) {
    if (chosen.url || chosen.name) throw usageError(`Give either --${role}, or --${role}-url and --${role}-name.`);
    return inProcess(chosen.inProcess, role === "model" ? "gguf" : "onnx");
  }
  const filed = typeof inFile === "object" && inFile && "url" in inFile ? (inFile as ModelLayer) : undefined;
  if (!chosen && !filed) return inFile;
  const first = (key: "url" | "name" | "apiKey") => [...layers, filed].find((layer) => layer?.[key])?.[key];
  const [url, name] = [first("url"), first("name")];
  if (!url || !name) {
    const missing = url ? "name" : "url";
    const variable = `INGAT_${role}_${missing}`.toUpperCase();
    throw usageError(`The ${role} needs both a URL and a name. Give --${role}-${missing} or ${variable}.`);
  }
  // The file's key and headers are for the file's server alone.
  const base = filed?.url === url ? filed : {};
  return { ...base, url, name, apiKey: layers.find((layer) => layer.apiKey)?.apiKey ?? base.apiKey };
}

function inProcess(text: string, format: "gguf" | "onnx") {
  if (text === "local") return text;
  if (format === "gguf" && !/\.gguf$/i.test(text))
    throw usageError(
      `--model takes local or a .gguf file. For "${text}" on a server, use --model-url and --model-name.`,
    );
  return { [format]: expandHome(text) };
}

export async function resolveSettings(fromArguments: CommonValues, fromVariables: CommonValues): Promise<Settings> {
  const values = { ...fromVariables, ...fromArguments };
  const forAgents = values.thisProject || values.thisUser;
  const layers = [fromArguments, fromVariables];
  const file: ConfigFile =
    values.config === undefined
      ? {}
      : await (await import("./config-file.ts")).readConfigFile(expandHome(values.config));
  const { store, bank, postgresSchema, migrate, model, embedder, reranker, redact, ...bankSettings } = file;
  const learner = choose("model", layers.map(modelLayer), model);
  const contextTokens = values.modelContextTokens;
  return {
    store: expandHome(values.store ?? store ?? (forAgents ? agentStore() : "./ingat.db")),
    storeIsDefault: (values.store ?? store) === undefined,
    bank: values.bank ?? bank ?? "default",
    postgresSchema: values.postgresSchema ?? postgresSchema,
    migrate: values.noMigrate === undefined ? migrate : !values.noMigrate,
    model: (contextTokens && typeof learner === "object"
      ? { ...learner, contextTokens }
      : learner) as Settings["model"],
    embedder: choose("embedder", layers.map(embedderLayer), embedder) as Settings["embedder"],
    reranker: (values.reranker ? inProcess(values.reranker, "onnx") : reranker) as Settings["reranker"],
    redact: values.redact ?? redact ?? (forAgents ? "secrets" : undefined),
    bankSettings,
  };
}
