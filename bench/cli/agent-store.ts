import { agentEvent, messageId } from "../../src/core/coding-agent/events.ts";
import { projectScope } from "../../src/core/coding-agent/scopes.ts";
import { openMemory } from "../../src/index.ts";

const parts = "cart invoice login search upload report email cache queue billing avatar locale export webhook".split(
  " ",
);
const eventsPerSession = 100;

export const knownError = "Exit code 1\nError: connect ECONNREFUSED 127.0.0.1:5432";
export const knownQuestion = "Why does the scheduler take advisory locks?";

const bash = (command, error) => ({
  hook_event_name: error ? "PostToolUseFailure" : "PostToolUse",
  tool_name: "Bash",
  tool_input: { command },
  tool_response: { stdout: "a line of output\n".repeat(20) },
  error,
});
const prompt = (prompt) => ({ hook_event_name: "UserPromptSubmit", prompt });

/** Turns of a prompt, eight calls and a reply. Every tenth turn has a failure and its fix. */
function madeUpEvent(n) {
  const turn = Math.floor(n / 10);
  const part = `${parts[turn % parts.length]}${turn % 97}`;
  const fails = turn % 10 === 0;
  if (n % 10 === 0) return prompt(`Rework the ${part} module so that it handles case ${turn}.`);
  if (n % 10 === 9) return { hook_event_name: "Stop", last_assistant_message: `The ${part} module handles it now.` };
  if (n % 10 === 2 && fails) return bash(`npm test -- ${part}`, `Exit code 1\nError: Cannot find module 'lib-${part}'`);
  return bash(n % 10 === 8 ? `npm test -- ${part}` : `node scripts/step-${n % 10}.js ${part}`);
}

/** Fills a store with one project's sessions, as hooks would have. The first holds a decision and a fix. */
export async function fillAgentStore(store, cwd, events) {
  const memory = await openMemory({ store, model: false, embedder: false, worker: false });
  const project = memory.scope(projectScope(cwd));
  const known = [
    prompt("The scheduler takes advisory locks, because Redis is not allowed here."),
    bash("npm run migrate", knownError),
    bash("docker compose up -d db"),
    bash("npm run migrate"),
  ];
  for (let first = 0; first < events; first += eventsPerSession) {
    const batch = [];
    for (let n = first; n < first + eventsPerSession; n++) {
      const hook = { ...(known[n] ?? madeUpEvent(n)), session_id: `past-${first}`, cwd };
      const event = await agentEvent(hook, { redact: false });
      batch.push(event.type === "message" ? { ...event, id: messageId(event, n) } : event);
    }
    await project.record(batch);
  }
  await memory.close();
}
