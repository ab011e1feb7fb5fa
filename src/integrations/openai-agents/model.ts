import { paragraphs } from "../message.ts";
import { type Item, messageOf } from "./items.ts";

/** Only what is used here of the SDK's `ModelRequest`. */
interface Request {
  systemInstructions?: string;
  input: string | Item[];
  /** With either, the provider stores the input and keeps it for later turns. */
  conversationId?: string;
  previousResponseId?: string;
}

/** The instructions are all that a run can pass to its model and not have saved, so they carry the recalled part. */
const divider = "\n\n\u241e";

export function carrying(instructions: string, recalled: string): string {
  return recalled ? instructions + divider + recalled.replaceAll("\u241e", "") : instructions;
}

/** A model that moves the recalled part from the instructions to the newest user message. */
export function placingRecalled<Model extends object>(model: Model): Model {
  return new Proxy(model, {
    get(target, name) {
      const member = Reflect.get(target, name);
      if (typeof member !== "function" || name === "constructor") return member;
      if (name !== "getResponse" && name !== "getStreamedResponse") return member.bind(target);
      return (request: Request, ...rest: unknown[]) => member.call(target, placed(request), ...rest);
    },
  });
}

function placed(request: Request): Request {
  const { systemInstructions = "", input } = request;
  const at = systemInstructions.lastIndexOf(divider);
  if (at === -1) return request;
  const [instructions, recalled] = [systemInstructions.slice(0, at), systemInstructions.slice(at + divider.length)];
  const items = typeof input === "string" ? [{ type: "message", role: "user", content: input }] : [...input];
  if (request.conversationId || request.previousResponseId || !addRecalled(items, recalled)) {
    return { ...request, systemInstructions: paragraphs(instructions, recalled) };
  }
  return { ...request, systemInstructions: instructions || undefined, input: items };
}

/** Puts the text after the newest user message, as an item of its own. False when there is no such message. */
export function addRecalled(items: Item[], recalled: string): boolean {
  const asked = items.findLastIndex((item) => messageOf(item)?.role === "user");
  if (asked !== -1) items.splice(asked + 1, 0, { type: "message", role: "user", content: recalled });
  return asked !== -1;
}
