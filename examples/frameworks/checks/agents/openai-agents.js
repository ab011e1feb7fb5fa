import { Agent, Runner, tool, Usage } from "@openai/agents";
import { IngatSession, withRecall } from "ingat/openai-agents";

function messageOf(item) {
  if (!item.role) return { role: item.output ? "tool" : "assistant", text: JSON.stringify(item) };
  return { role: item.role, text: item.content[0].text ?? item.content };
}

export const modelOf = ({ answer }) => ({
  async getResponse({ input, systemInstructions = "" }) {
    const prompt = [{ role: "system", text: systemInstructions }, ...input.map(messageOf)];
    const { text, tool: name, input: given, id: callId } = answer(prompt);
    const item = name
      ? { type: "function_call", callId, name, arguments: JSON.stringify(given) }
      : { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text }] };
    return { usage: new Usage(), output: [item] };
  },
});

/** With `named`, the agent has only its model's name, and the runner's provider has the model. */
export const openAiAgents =
  ({ named = false } = {}) =>
  ({ ana, model, session, system, tools = {}, options: { context, ...options } = {} }) => {
    const parameters = { type: "object", properties: {}, required: [], additionalProperties: true };
    // By default the SDK hides a tool's error, from the model and from the session alike.
    const errorFunction = (_run, error) => String(error);
    const offered = Object.entries(tools).map(([name, execute]) =>
      tool({ name, description: name, parameters, strict: false, execute, errorFunction }),
    );
    const agent = new Agent({ name: "a", instructions: system, model: named ? "m" : modelOf(model), tools: offered });
    const runner = new Runner({ tracingDisabled: true, modelProvider: { getModel: () => modelOf(model) } });
    return (text, transcript = new IngatSession(ana, session, options)) =>
      runner.run(withRecall(agent, ana, { context }), text, { session: transcript });
  };
