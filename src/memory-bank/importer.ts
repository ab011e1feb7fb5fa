import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import { bankConfigShape } from "../core/bank.ts";
import { sameValue } from "../core/claim.ts";
import { type ErrorCode, IngatError, messageOf, throwIfAborted } from "../core/errors.ts";
import { digest } from "../core/ids.ts";
import { canonicalJson, isJsonObject, type Json, type JsonObject, own, plainText, present } from "../core/json.ts";
import { type Scope, scopeContains, scopeKey, scopeShape } from "../core/scope.ts";
import { jsonObjectShape, parse } from "../core/shapes.ts";
import type { Written } from "../engine/transfer/format.ts";
import { nativeConfig } from "./format/config.ts";
import { configShape } from "./format/config-shape.ts";
import { invalid } from "./format/errors.ts";
import { metadataShape } from "./format/metadata.ts";
import { labelsShape, message, preciseTimeShape } from "./format/shapes.ts";
import { topicIdsShape, topicName } from "./format/topics.ts";

export interface MemoryBankSource {
  /** `projects/…/locations/…/reasoningEngines/…`, or its full URL. */
  memoryBank: string;
  /** An OAuth access token. It is sent only to that address. */
  token?: string | undefined;
}

/** A record of an Ingat export, or why a memory could not be read. `line` counts the memories. */
type Piece = { line: number } & ({ format: "memory-bank"; record: unknown } | { problem: string });

interface Settings {
  scope?: Scope;
  signal?: AbortSignal;
  /** One that goes through the environment's proxy, say. */
  fetch?: typeof fetch;
}

const optionalText = z.string().optional();

const memoryShape = message({
  name: z.string(),
  scope: scopeShape,
  fact: optionalText,
  structuredContent: message({ schemaId: z.string(), data: jsonObjectShape }).optional(),
  displayName: optionalText,
  description: optionalText,
  context: optionalText,
  topics: topicIdsShape.default([]),
  metadata: metadataShape.default({}),
  createTime: preciseTimeShape,
  updateTime: preciseTimeShape.optional(),
  expireTime: preciseTimeShape.optional(),
});
type RemoteMemory = z.output<typeof memoryShape>;

const revisionShape = message({
  name: z.string(),
  fact: optionalText,
  structuredData: jsonObjectShape.optional(),
  context: optionalText,
  extractedMemories: z.array(message({ context: optionalText })).optional(),
  labels: labelsShape.default({}),
  createTime: preciseTimeShape,
  expireTime: preciseTimeShape.optional(),
});
type RemoteRevision = z.output<typeof revisionShape>;

const idOf = ({ name }: { name: string }) => name.slice(name.lastIndexOf("/") + 1);

/** The configuration, then every memory with its revisions. `scope` keeps only the scopes that contain it. */
export async function* readMemoryBank(source: MemoryBankSource, settings: Settings): AsyncGenerator<Piece> {
  const reader = new BankReader(source, settings);
  const config = configOf(await reader.call(""));
  const format = "memory-bank";
  yield { line: 0, format, record: { record: "bank", config } };

  let line = 0;
  const scopes = new Map<string, Scope>(settings.scope ? [[scopeKey(settings.scope), settings.scope]] : []);
  const fieldIds = new Set<string>();
  async function* piecesOf(given: Json): AsyncGenerator<Piece> {
    line++;
    try {
      const memory = parse(memoryShape, given, `The memory ${isJsonObject(given) ? given.name : ""}`);
      if (!scopeContains(memory.scope, settings.scope ?? {}) || fieldIds.has(idOf(memory))) return;
      scopes.set(scopeKey(memory.scope), memory.scope);
      if (memory.structuredContent) fieldIds.add(idOf(memory));
      for (const record of recordsOf(memory, await revisionsOf(reader, memory))) yield { line, format, record };
    } catch (error) {
      if (!(error instanceof IngatError) || !["invalid_input", "too_large", "not_found"].includes(error.code))
        throw error;
      yield { line, problem: error.message };
    }
  }
  for await (const memory of reader.list("/memories", "memories")) yield* piecesOf(memory);

  // Google does not promise that the list holds profile fields, so each scope is asked for them too.
  for (const scope of Object.keys(config.profiles).length > 0 ? [...scopes.values()] : []) {
    const ask = (pageToken: string) =>
      reader.call("/memories:retrieve", {
        scope,
        memoryTypes: ["STRUCTURED_PROFILE"],
        simpleRetrievalParams: { pageSize: 100, ...(pageToken && { pageToken }) },
      });
    for await (const found of reader.items("retrievedMemories", ask)) {
      yield* piecesOf(isJsonObject(found) ? (found.memory ?? null) : found);
    }
  }
}

/** An engine holds it in `contextSpec`. A bank holds it at the top, with one field under another name. */
function configOf({ contextSpec, managedSemanticMemoryConfig: managed }: JsonObject) {
  const given = isJsonObject(managed)
    ? { ...managed, customizationConfigs: managed.unstructuredMemoryConfigs }
    : (isJsonObject(contextSpec) && contextSpec.memoryBankConfig) || {};
  return nativeConfig(parse(configShape, given, "The Memory Bank's configuration"), {}, bankConfigShape.parse({}));
}

/** Oldest first. */
async function revisionsOf(reader: BankReader, memory: RemoteMemory): Promise<RemoteRevision[]> {
  const revisions = [];
  for await (const revision of reader.list(
    `/memories/${encodeURIComponent(idOf(memory))}/revisions`,
    "memoryRevisions",
  )) {
    revisions.push(parse(revisionShape, revision, `A revision of ${memory.name}`));
  }
  return revisions.reverse().sort((a, b) => a.createTime.localeCompare(b.createTime));
}

function recordsOf(memory: RemoteMemory, history: RemoteRevision[]): Written<"memory">[] {
  const { structuredContent, fact, displayName, description, context } = memory;
  const shared = {
    record: "memory" as const,
    scope: memory.scope,
    topics: memory.topics.map(topicName),
    metadata: memory.metadata,
    annotations: present({ displayName, description, context }),
    createdAt: memory.createTime,
    updatedAt: memory.updateTime ?? memory.createTime,
    ...present({ expiresAt: memory.expireTime }),
  };
  if (!structuredContent) {
    if (!fact?.trim()) throw invalid(`The memory ${memory.name} has no fact.`);
    const revisions = claimsOf(history, (revision) => revision.fact || undefined, fact, shared.updatedAt);
    return [{ ...shared, id: idOf(memory), kind: "fact", revisions }];
  }
  return Object.entries(structuredContent.data).map(([field, value], i) => ({
    ...shared,
    id: i === 0 ? idOf(memory) : digest(idOf(memory), field),
    kind: "profile",
    subject: structuredContent.schemaId,
    field,
    revisions: claimsOf(history, (revision) => own(revision.structuredData, field), value, shared.updatedAt),
  }));
}

/** Each revision sets the value that it had. Where the history is off or has expired, one more gives the present value. */
function claimsOf(
  history: RemoteRevision[],
  valueIn: (revision: RemoteRevision) => Json | undefined,
  value: Json,
  updatedAt: string,
): Written<"memory">["revisions"] {
  const claim = (id: string, fragment: Json | undefined, time: string, ordinal: number) => ({
    id,
    op: fragment === undefined ? ("clear" as const) : ("set" as const),
    ...present({ fragment }),
    time,
    ordinal,
    author: { type: "import" as const },
    createdAt: time,
  });
  const claims = history.map((revision, i) => ({
    ...claim(idOf(revision), valueIn(revision), revision.createTime, i),
    labels: revision.labels,
    ...present({
      context: revision.context ?? revision.extractedMemories?.[0]?.context,
      expiresAt: revision.expireTime,
    }),
  }));
  const last = claims.at(-1);
  if (last && sameValue(last.fragment, value)) return claims;
  const time = last && last.time > updatedAt ? last.time : updatedAt;
  return [...claims, claim(digest(canonicalJson(value), time), value, time, claims.length)];
}

const resourceName = /^projects\/[\w.:-]+\/locations\/([a-z0-9-]+)\/(reasoningEngines|memoryBanks)\/[\w-]+$/;
const codes: Record<number, ErrorCode> = {
  401: "unauthenticated",
  403: "forbidden",
  404: "not_found",
  429: "rate_limited",
};
/** The waits add up to over a minute, which is how often Google's quotas refill. */
const waitsMs = [250, 1000, 4000, 15_000, 30_000, 30_000];
const timeoutMs = 60_000;

export function addressOf(memoryBank: string): string {
  const location = resourceName.exec(memoryBank)?.[1];
  if (location)
    return `https://${location === "global" ? "" : `${location}-`}aiplatform.googleapis.com/v1beta1/${memoryBank}`;
  if (/^https?:\/\/[^?#@]+\/(reasoningEngines|memoryBanks)\/[\w.-]+\/?$/.test(memoryBank) && URL.canParse(memoryBank))
    return memoryBank.replace(/\/$/, "");
  throw invalid(
    "A Memory Bank is named projects/PROJECT/locations/LOCATION/reasoningEngines/ID, or by that name's URL.",
  );
}

/** Reads one Memory Bank. Every path is built from its address, so no answer can send the token elsewhere. */
class BankReader {
  readonly #address: string;
  readonly #headers: Record<string, string> = { "content-type": "application/json" };
  readonly #signal: AbortSignal | undefined;
  readonly #fetch: typeof fetch;

  constructor({ memoryBank, token }: MemoryBankSource, { signal, fetch = globalThis.fetch }: Settings) {
    this.#address = addressOf(String(memoryBank));
    this.#signal = signal;
    this.#fetch = fetch;
    if (!token) return;
    if (!/^[!-~]+$/.test(token.trim())) throw invalid("The token holds a space or a character that no token has.");
    this.#headers.authorization = `Bearer ${token.trim()}`;
  }

  async call(path: string, body?: JsonObject): Promise<JsonObject> {
    for (let attempt = 0; ; attempt++) {
      try {
        return await this.#once(path, body);
      } catch (error) {
        throwIfAborted(this.#signal);
        const wait = waitsMs[attempt];
        if (!(error instanceof IngatError)) {
          const cause = messageOf((error as Error).cause ?? error);
          if (attempt > 1) throw new IngatError("server_unavailable", `${this.#address} cannot be read: ${cause}`);
        } else if (!error.retryable || wait === undefined) throw error;
        await sleep(wait, undefined, { signal: this.#signal }).catch(() => throwIfAborted(this.#signal));
      }
    }
  }

  /** Every item of a list. `ask` fetches the page that a token names. */
  async *items(field: string, ask: (pageToken: string) => Promise<JsonObject>): AsyncGenerator<Json> {
    for (let token = ""; ; ) {
      const page = await ask(token);
      yield* [page[field] ?? []].flat();
      if (typeof page.nextPageToken !== "string" || ["", token].includes(page.nextPageToken)) return;
      token = page.nextPageToken;
    }
  }

  list(path: string, field: string): AsyncGenerator<Json> {
    return this.items(field, (pageToken) =>
      this.call(`${path}?${new URLSearchParams({ pageSize: "100", ...(pageToken && { pageToken }) })}`),
    );
  }

  async #once(path: string, body: JsonObject | undefined): Promise<JsonObject> {
    const response = await this.#fetch(this.#address + path, {
      method: body ? "POST" : "GET",
      headers: this.#headers,
      body: JSON.stringify(body),
      redirect: "manual",
      signal: AbortSignal.any([AbortSignal.timeout(timeoutMs), ...(this.#signal ? [this.#signal] : [])]),
    });
    const { ok, status } = response;
    const answer: unknown = await (ok ? response.json() : response.json().catch(() => ({})));
    const fields = isJsonObject(answer) ? answer : {};
    if (ok) return fields;
    const said = isJsonObject(fields.error) ? ` ${plainText(fields.error.message ?? "").slice(0, 300)}` : "";
    const advice = status === 401 ? " Pass a fresh token, such as from `gcloud auth print-access-token`." : "";
    const code = codes[status] ?? (status >= 500 ? "server_unavailable" : "invalid_input");
    throw new IngatError(code, `The Memory Bank answered ${status}.${said}${advice}`);
  }
}
