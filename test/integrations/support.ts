import { connectMemory } from "../../src/client/index.ts";
import { IngatError } from "../../src/index.ts";
import { scriptedModel } from "../../src/testing/index.ts";

export const profiles = { user: { type: "object", properties: { city: { type: "string" } } } };

export const learner = () =>
  scriptedModel([
    { when: "I live in Lyon", facts: ["I live in Lyon"], profiles: { user: { city: "Lyon" } } },
    {
      when: "I live in Nice",
      facts: [{ text: "I live in Nice", replaces: "Lyon" }],
      profiles: { user: { city: "Nice" } },
    },
  ]);

/** A scope's events as `role: text`, oldest first. */
export async function said(scoped) {
  return (await scoped.events.list()).items.reverse().map(({ role, text }) => `${role}: ${text}`);
}

/** A client whose server answers its first call, and from then on is `down` or `slow`. */
export async function failingMemory(fault) {
  const errors = [];
  let connected = false;
  const fetch = async (_url, { signal }) => {
    if (!connected) return Response.json({});
    if (fault === "down") throw new TypeError("fetch failed");
    return new Promise((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
  };
  const onError = (error) => errors.push(error);
  const memory = await connectMemory({ url: "http://127.0.0.1:1", fetch, onError, timeoutMs: 1000 });
  connected = true;
  return { memory, ana: memory.scope({ user_id: "ana" }), errors };
}

/** Makes a scope's writes and transcripts fail while `outage.down`. With `outage.answersLost`, they happen first. */
export function withOutage(memory) {
  const outage = { down: false, answersLost: false };
  const failing =
    (call) =>
    async (...given) => {
      if (!outage.down) return call(...given);
      if (outage.answersLost) await call(...given);
      throw new IngatError("store_unavailable", "It is down.");
    };
  /** A new handle each time, as a server makes one for each request. */
  outage.scope = (scope = { user_id: "ana" }) => {
    const [scoped, real] = [memory.scope(scope), memory.scope(scope)];
    scoped.record = failing((...given) => real.record(...given));
    scoped.session = (id) =>
      Object.assign(real.session(id), {
        append: failing((...given) => real.session(id).append(...given)),
        transcript: (options) =>
          (outage.answersLost ? (call) => call : failing)(() => real.session(id).transcript(options))(),
      });
    return scoped;
  };
  return outage;
}
