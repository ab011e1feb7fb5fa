import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";

function readJson(file: string): unknown {
  // npm runs a script in the package's folder, and says where it was called from.
  const bytes = readFileSync(resolve(process.env.INIT_CWD ?? "", file));
  try {
    return JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    const fault =
      error instanceof SyntaxError ? `is not valid JSON: ${error.message}` : "is not UTF-8 text. Save it as UTF-8.";
    throw new Error(`${file} ${fault}`);
  }
}

const parts = z.array(z.object({ text: z.string().optional() }));
const conversation = z
  .array(
    z.object({
      role: z.enum(["user", "assistant", "system", "tool"]),
      content: z.union([
        z.string(),
        parts.transform((all) => all.flatMap(({ text }) => text ?? []).join("\n")),
        z.null(),
      ]),
    }),
  )
  .refine(
    (messages) => messages.some(({ role, content }) => role === "user" && content?.trim()),
    "no message is from the user",
  );

export function readConversation(file: string) {
  const { data, error } = conversation.safeParse(readJson(file));
  if (!data) {
    const faults = z.prettifyError(new z.ZodError(error.issues.slice(0, 3)));
    throw new Error(`${file} must be a JSON array of { "role", "content" }.\n${faults}`);
  }
  return data.flatMap(({ role, content }) => (content ? [{ role, text: content }] : []));
}

export function readSchema(file: string) {
  const schema = z.looseObject({ properties: z.looseObject({}) }).safeParse(readJson(file)).data;
  if (!schema) throw new Error(`${file} must be the JSON Schema of an object, with its fields under "properties".`);
  return schema;
}
