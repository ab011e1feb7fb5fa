import { generateText, type ModelMessage, wrapLanguageModel } from "ai";
import type { Memory } from "ingat";
import { memoryMiddleware } from "ingat/ai-sdk";

export interface Tenant {
  name: string;
  /** Connected with the tenant's own key, so that a mistake here cannot reach another tenant. */
  memory: Memory;
  collections: string[];
}

export interface Ticket {
  id: string;
  /** From your sign-in, never from the browser or the model. */
  user: string;
  messages: ModelMessage[];
}

type Model = Parameters<typeof wrapLanguageModel>[0]["model"];

export async function answer(model: Model, { name, memory, collections }: Tenant, ticket: Ticket): Promise<string> {
  const customer = memory.scope({ tenant: name, user_id: ticket.user });
  const middleware = memoryMiddleware(customer, { session: ticket.id, context: { collections } });
  const { text } = await generateText({
    model: wrapLanguageModel({ model, middleware }),
    system: `You are the support assistant of ${name}.`,
    messages: ticket.messages,
  });
  return text;
}
