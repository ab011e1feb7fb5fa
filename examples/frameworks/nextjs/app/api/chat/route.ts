import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, wrapLanguageModel } from "ai";
import { memoryMiddleware } from "ingat/ai-sdk";
import { after } from "next/server";
import { z } from "zod";
import { getMemory, setting } from "../../../memory";

export const maxDuration = 60;

const bodyShape = z.object({
  conversation: z.string().min(1).max(100),
  messages: z.array(z.object({ role: z.enum(["user", "assistant"]), content: z.string() })).min(1),
});

export async function POST(request: Request) {
  // Stands in for your sign-in. Never take the user from something that the browser can choose.
  const user = request.headers.get("x-user-id");
  if (!user) return Response.json({ error: "Sign in first." }, { status: 401 });
  const body = bodyShape.safeParse(await request.json().catch(() => undefined));
  if (!body.success) return Response.json({ error: z.prettifyError(body.error) }, { status: 400 });

  const scope = { user_id: user };
  // If the database is down, the chat goes on without memory.
  const memory = await getMemory().catch((error) => void console.error(error));
  const middleware = memory ? memoryMiddleware(memory.scope(scope), { session: body.data.conversation }) : [];
  after(() => memory?.settle({ scope }));

  const provider = createOpenAICompatible({
    name: "hosted",
    baseURL: setting("MODELS_URL"),
    apiKey: process.env.MODELS_API_KEY,
  });
  const model = wrapLanguageModel({ model: provider(setting("CHAT_MODEL")), middleware });
  const { text } = await generateText({ model, messages: body.data.messages });
  return Response.json({ text });
}
