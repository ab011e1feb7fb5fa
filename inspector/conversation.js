const roles = new Map(
  Object.entries({
    user: "user",
    human: "user",
    assistant: "assistant",
    ai: "assistant",
    system: "system",
    tool: "tool",
  }),
);

function readMessages(text) {
  let parsed;
  try {
    parsed = JSON.parse(text);
  } catch (error) {
    throw new Error(`That looks like JSON, but cannot be read: ${error.message}`);
  }
  return [parsed.messages ?? parsed].flat().map(({ role, content, text = content }) => ({
    role,
    text: Array.isArray(text) ? text.flatMap((part) => part.text ?? []).join("\n") : (text ?? ""),
  }));
}

/** Turns from lines such as `User: …`, or from OpenAI-style messages. A line with no role continues its turn. */
export function readConversation(pasted) {
  if (/^\s*(\[\s*)?\{/.test(pasted)) return readMessages(pasted);
  const turns = [];
  for (const line of pasted.trim().split(/\r?\n/)) {
    const [, label = "", rest] = /^\s*(\w+)\s*:(.*)/.exec(line) ?? [];
    const role = roles.get(label.toLowerCase());
    if (role || turns.length === 0) turns.push({ role: role ?? "user", text: role ? rest : line });
    else turns.at(-1).text += `\n${line}`;
  }
  return turns.map(({ role, text }) => ({ role, text: text.trim() })).filter(({ text }) => text);
}
