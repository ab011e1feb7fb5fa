// The main job, end to end: a conversation in; a profile, its history and a context out.
// npm run demo -- [FILE] [--schema FILE]
import { parseArgs } from "node:util";
import { openMemory } from "../src/index.ts";
import { localWeightsDownload } from "../src/models/index.ts";
import { readConversation, readSchema } from "./demo-input.ts";

const usage = `Usage: npm run demo -- [FILE] [--schema FILE]
  FILE           a conversation: a JSON array of { "role", "content" }
  --schema FILE  the JSON Schema of the profile to fill
INGAT_MODEL_URL and INGAT_MODEL_NAME name an endpoint. Without them, a local model runs.`;

const sampleSchema = {
  type: "object",
  properties: {
    name: { type: "string", description: "the user's name" },
    technical_stack: { type: "string", description: "comma-separated list of technologies the user works with" },
    primary_goal: { type: "string", description: "what the user is trying to achieve" },
    expertise_level: { type: "string", description: "how experienced the user is" },
    job_status: { type: "string", enum: ["unemployed", "part_time", "full_time", "student"] },
  },
};

const sampleConversation = [
  { role: "user", text: "Can you help me write a Django app?" },
  { role: "user", text: "Which internships would suit a student who mostly writes Rust?" },
] as const;

/** A conversation is someone else's text, so its control characters stay out of the terminal. */
const print = (text: string) => console.log(text.replace(/[^\P{Cc}\n]/gu, " "));

function chooseModel(): "local" | undefined {
  const { INGAT_MODEL_URL, INGAT_MODEL_NAME } = process.env;
  const embedder = "Search uses the all-MiniLM-L6-v2 embedder (23 MB), which is downloaded on first use.";
  if (INGAT_MODEL_URL || INGAT_MODEL_NAME) {
    print(`Learning with the endpoint that INGAT_MODEL_URL names.\n${embedder}`);
    return undefined;
  }
  const { name, bytes, folder, cached } = localWeightsDownload();
  print(`No endpoint is set (INGAT_MODEL_URL), so ${name} runs here. Allow about a minute a message on 2 cores.`);
  if (!cached) print(`It will first download ${(bytes / 1e9).toFixed(1)} GB from Hugging Face into ${folder}.`);
  print(embedder);
  return "local";
}

function progressPrinter() {
  const shown = new Map<string, number>();
  return ({ task, done, total }: { task: string; done: number; total: number }) => {
    const percent = Math.floor((done / total) * 10) * 10;
    if (shown.get(task) !== percent) console.error(`  ${task}: ${percent}%`);
    shown.set(task, percent);
  };
}

async function main() {
  const options = { schema: { type: "string" }, help: { type: "boolean" } } as const;
  const { values, positionals } = parseArgs({ options, allowPositionals: true });
  if (values.help) return print(usage);
  if (positionals.length > 1) throw new Error(usage);
  const conversation = positionals[0] ? readConversation(positionals[0]) : sampleConversation;
  const schema = values.schema ? readSchema(values.schema) : sampleSchema;

  const memory = await openMemory({
    store: ":memory:",
    model: chooseModel(),
    profiles: { "user-profile": schema },
    worker: false,
    onProgress: progressPrinter(),
  });
  try {
    const user = memory.scope({ user_id: "demo" });
    for (const { role, text } of conversation) {
      print(`\n${role}: ${text}`);
      const { changes, rejected } = await user.remember({ role, text, session: "demo" });
      for (const { memory: changed, revision } of changes.filter(({ memory }) => !memory.field?.startsWith("@"))) {
        print(`  learned ${changed.field ?? changed.kind}: ${JSON.stringify(revision.value)}`);
      }
      if (rejected.length > 0) print(`  refused ${rejected.length} of the model's claims as unsupported`);
    }

    const profile = await user.profile("user-profile");
    print(`\nProfile\n${JSON.stringify(profile, null, 2)}`);

    const histories = await Promise.all(
      Object.keys(profile).map(async (field) => ({
        field,
        revisions: await user.history({ profile: "user-profile", field }),
      })),
    );
    const [longest] = histories.sort((a, b) => b.revisions.length - a.revisions.length);
    if (longest) print(`\nHistory of ${longest.field}, newest first`);
    for (const { op, fragment, value, context } of longest?.revisions ?? []) {
      print(`  ${JSON.stringify(value)}\n    ${op} ${JSON.stringify(fragment)}, from: ${context}`);
    }

    const context = await user.context("What should I know about this user?", { maxTokens: 400 });
    print(`\nContext for the next prompt (${context.tokens} tokens)\n${context.text}`);
  } finally {
    await memory.close();
  }
}

await main().catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
