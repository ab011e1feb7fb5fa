import { setTimeout as sleep } from "node:timers/promises";
import { type ErrorCode, IngatError, messageOf, throwIfAborted } from "../../core/errors.ts";
import { isJsonObject, type Json, type JsonObject, plainText } from "../../core/json.ts";
import { refusal } from "../fields.ts";
import type { MemoryBankSource } from "../types.ts";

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
  throw refusal(
    "A Memory Bank is named projects/PROJECT/locations/LOCATION/reasoningEngines/ID, or by that name's URL.",
  );
}

/** Reads one Memory Bank. Every path is built from its address, so no answer can send the token elsewhere. */
export class BankReader {
  readonly #address: string;
  readonly #headers: Record<string, string> = { "content-type": "application/json" };
  readonly #signal: AbortSignal | undefined;

  constructor({ memoryBank, token }: MemoryBankSource, signal: AbortSignal | undefined) {
    this.#address = addressOf(String(memoryBank));
    this.#signal = signal;
    if (!token) return;
    if (!/^[!-~]+$/.test(token.trim())) throw refusal("The token holds a space or a character that no token has.");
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
    const response = await fetch(this.#address + path, {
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
