import { Webhook as Signer } from "standardwebhooks";
import { z } from "zod";
import { asIngatError, IngatError, messageOf } from "../core/errors.ts";
import { digest } from "../core/ids.ts";
import { parse } from "../core/shapes.ts";
import { describeChange } from "../engine/changes.ts";
import type { Engine } from "../engine/engine.ts";
import { changesBetween, feedOf, type PlacedChange, placeChanges } from "../store/changes.ts";
import type { WebhookRecord } from "../store/tables.ts";
import { banksToDeliver, leaseWebhook, longestBackoffMs, updateWebhook } from "../store/webhooks.ts";

const optionsShape = z.strictObject({
  url: z
    .url({ protocol: /^https?$/, error: "expected an address such as https://example.com/ingat", abort: true })
    .transform((url) => new URL(url))
    .refine((url) => !url.username && !url.password, "must hold no user name or password: deliveries are signed"),
  secret: z
    .string("set INGAT_WEBHOOK_SECRET")
    .trim()
    .transform((secret) => secret.replace(/^whsec_/, ""))
    .pipe(z.base64("must be base64").min(32, "must hold at least 24 bytes, as from `openssl rand -base64 32`")),
});

const pollMs = 1000;
const answerMs = 15_000;
const leaseMs = 2 * answerMs;
const changesPerTurn = 100;

export interface RunningWebhook {
  /** Stops at once. A delivery that was in flight is made again. */
  close(): Promise<void>;
}

/** Posts every bank's changes to one endpoint, in order and at least once. Any number of processes may run it. */
export function startWebhook(engine: Engine, options: { url: string; secret: string | undefined }): RunningWebhook {
  const { store, clock, report } = engine;
  const { url, secret } = parse(optionsShape, options, "The webhook");
  const signer = new Signer(secret);
  const id = digest(url.href);
  const closing = new AbortController();

  /** Undefined when the endpoint accepted it. An answer's body is never read, so no failure can quote it. */
  async function post(bank: string, change: PlacedChange): Promise<Failure | undefined> {
    const data = { bank, ...describeChange(change) };
    const body = JSON.stringify({ type: `ingat.${data.type}`, timestamp: data.time, data });
    const sentAt = new Date();
    const headers = {
      "content-type": "application/json",
      "webhook-id": data.id,
      "webhook-timestamp": String(Math.floor(sentAt.getTime() / 1000)),
      "webhook-signature": signer.sign(data.id, sentAt, body),
    };
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    const timer = setTimeout(abort, answerMs);
    closing.signal.addEventListener("abort", abort);
    try {
      const answer = await fetch(url, { method: "POST", headers, body, redirect: "manual", signal: attempt.signal });
      await answer.body?.cancel();
      if (answer.ok) return undefined;
      const redirect = answer.status < 400 ? ", a redirect, which is never followed" : "";
      return {
        error: `It answered ${answer.status}${redirect}.`,
        waitMs: Number(answer.headers.get("retry-after")) * 1000,
      };
    } catch (error) {
      if (attempt.signal.aborted) return { error: `It gave no answer in ${answerMs / 1000} seconds.` };
      return { error: `It cannot be reached: ${messageOf((error as Error).cause ?? error)}.` };
    } finally {
      clearTimeout(timer);
      closing.signal.removeEventListener("abort", abort);
    }
  }

  async function backOff(held: WebhookRecord, { error, waitMs }: Failure): Promise<void> {
    const wait = Math.min(Math.max(1000 * 3 ** held.attempts, Math.ceil(waitMs || 0)), longestBackoffMs);
    await updateWebhook(store.db, held, { attempts: held.attempts + 1, error, dueAt: clock.now() + wait });
    if (held.attempts === 0)
      report(new IngatError("server_unavailable", `The webhook at ${url.origin} will be tried again. ${error}`));
  }

  /** One bank's turn. True when it has more to deliver now. */
  async function deliver(bank: string): Promise<boolean> {
    const lease = () => ({ dueAt: clock.now() + leaseMs });
    let held = await leaseWebhook(store.db, { bank, id, origin: url.origin, ...lease() }, clock.now());
    if (!held) return false;
    await placeChanges(store, bank, clock.now());
    const stretch = { after: held.position, until: (await feedOf(store.db, bank)).head };
    const changes = await changesBetween(store.db, bank, { ...stretch, containing: {}, limit: changesPerTurn });
    for (const change of changes) {
      const failure = closing.signal.aborted ? undefined : await post(bank, change);
      if (closing.signal.aborted) break;
      if (failure) return backOff(held, failure).then(() => false);
      held = await updateWebhook(store.db, held, { position: change.position, attempts: 0, error: null, ...lease() });
      if (!held) return false;
    }
    const caughtUp = changes.length < changesPerTurn && !closing.signal.aborted;
    await updateWebhook(store.db, held, { dueAt: clock.now(), ...(caughtUp && { position: stretch.until }) });
    return !caughtUp;
  }

  let lastFault = "";
  async function round(): Promise<void> {
    try {
      for (let more = true; more && !closing.signal.aborted; ) {
        more = false;
        for (const bank of await banksToDeliver(store.db, id, clock.now())) {
          if (!closing.signal.aborted && (await deliver(bank))) more = true;
        }
      }
      lastFault = "";
    } catch (error) {
      // A store that is down would otherwise be reported every second.
      if (messageOf(error) !== lastFault) report(asIngatError(error));
      lastFault = messageOf(error);
    }
    if (!closing.signal.aborted) cancel = clock.after(pollMs, startRound);
  }
  const startRound = () => {
    running = round();
  };
  let cancel: (() => void) | undefined;
  let running = round();
  return {
    async close() {
      closing.abort();
      cancel?.();
      await running;
    },
  };
}

interface Failure {
  error: string;
  /** What `Retry-After` asked for. */
  waitMs?: number;
}
