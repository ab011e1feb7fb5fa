import { join } from "node:path";
import { expect, it } from "vitest";
import { serveHooks } from "../../src/hooks/background.ts";
import { dial, receive, send } from "../../src/hooks/channel.ts";
import { freshStore, scratchFolder } from "../support/stores.ts";

it("a background process that is ending answers no event, so that its hook records it", async () => {
  const memory = await freshStore("sqlite").open();
  const path = join(scratchFolder(), "socket");
  const stopping = new AbortController();
  const failures = [];
  const serving = serveHooks({
    path,
    open: async () => ({ memory, options: { redact: false, learns: false }, startWorker: async () => memory }),
    report: (error) => failures.push(error),
    signal: stopping.signal,
  });
  const event = JSON.stringify({ hook_event_name: "Stop", session_id: "s", cwd: "/x", last_assistant_message: "Hi" });
  const [late, early] = [await dial(path), await dial(path)];
  send(early, event);
  expect(await receive(early)).toBe("");

  stopping.abort();
  await serving;
  await memory.close();
  send(late, event);
  // The real process exits here, which closes the connection.
  late.end();
  expect(await receive(late)).toBeUndefined();
  expect(failures).toEqual([]);
});
