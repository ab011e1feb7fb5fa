import type { Model } from "../../src/core/contracts.ts";
import { readReply } from "../../src/learn/reply.ts";

/** What most memory layers do: one prompt, JSON back, no checks. A reply that cannot be read counts as empty. */
async function askForJson(model: Model, instruction: string, input: string, properties, required: string[] = []) {
  const messages = [
    { role: "system", content: instruction },
    { role: "user", content: input },
  ] as const;
  const schema = { type: "object", properties, required, additionalProperties: false };
  try {
    const { text } = await model.generate({ task: "baseline", messages: [...messages], schema, maxTokens: 400 });
    return readReply(text, Object.keys(properties));
  } catch (error) {
    if (error.code !== "bad_model_reply") throw error;
    return {};
  }
}

export async function baselineProfile(model: Model, schema, parts) {
  const fields = Object.entries(schema.properties);
  const described = fields.map(
    ([name, field]) => `${name}: ${field.description}${field.enum ? ` (${field.enum.join(", ")})` : ""}`,
  );
  const properties = Object.fromEntries(
    fields.map(([name, field]) => [name, field.enum ? { enum: field.enum } : { type: "string", maxLength: 70 }]),
  );
  const instruction = `Extract what the user wants from the conversation, as JSON. Copy values word for word. Leave out fields that are not mentioned.\n${described.join("\n")}`;
  const profile = {};
  for (const [index, part] of parts.entries()) {
    const turns = [...(parts[index - 1]?.slice(-1) ?? []), ...part];
    const found = await askForJson(
      model,
      instruction,
      turns.map(({ speaker, text }) => `${speaker}: ${text}`).join("\n"),
      properties,
    );
    Object.assign(profile, Object.fromEntries(Object.entries(found).filter(([, value]) => value)));
  }
  return profile;
}

export async function baselineFacts(model: Model, text: string): Promise<string[]> {
  const facts = { type: "array", items: { type: "string", maxLength: 120 }, maxItems: 4 };
  const reply = await askForJson(
    model,
    'List the facts that the user states about themselves, as JSON: {"facts": ["…"]}',
    text,
    { facts },
    ["facts"],
  );
  return Array.isArray(reply.facts) ? reply.facts.map(String) : [];
}

export async function baselinePair(model: Model, known: string, incoming: string): Promise<string> {
  const instruction =
    'Is the new statement already known, in conflict with the known one, or new? Reply as JSON: {"verdict": "known" | "conflict" | "new"}';
  const verdict = { enum: ["known", "conflict", "new"] };
  const reply = await askForJson(model, instruction, `Known: ${known}\nStatement: ${incoming}`, { verdict }, [
    "verdict",
  ]);
  return String(reply.verdict ?? "new");
}
