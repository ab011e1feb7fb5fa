import { expect, test } from "vitest";
import { readPasted } from "../../src/importers/pasted.ts";

const turnsOf = async (text) =>
  (await readPasted(text)).events.map(({ role, speaker, text }) => `${speaker ?? role}|${text}`);

test.each([
  "User: I like tea\r\nAssistant: Noted.\r\nNote: it is green",
  "**User:** I like tea\n\n---\n\n**Assistant:** Noted.\nNote: it is green",
  "**You**: I like tea\n**Claude**:\nNoted.\nNote: it is green",
  "Skip to content\nYou said:\nI like tea\nChatGPT said:\nNoted.\nNote: it is green",
  "You said:\nI like tea\nTea Coach said:\nNoted.\nNote: it is green",
  "Customer: I like tea\nAgent: Noted.\nNote: it is green",
  "## User\nI like tea\n## Assistant\nNoted.\nNote: it is green",
  "I like tea\nAI: Noted.\nNote: it is green",
  '[{"role":"user","parts":[{"text":"I like tea"}]},{"role":"model","parts":[{"text":"Hm","thought":true},{"text":"Noted.\\nNote: it is green"}]}]',
  '```json\n{"contents":[{"role":"user","parts":["I like tea"]},{"role":"assistant","content":"","parts":[{"type":"text","text":"Noted.\\nNote: it is green"}]}]}\n```',
])("%j is a turn of each side", async (text) => {
  expect(await turnsOf(text)).toEqual(["user|I like tea", "assistant|Noted.\nNote: it is green"]);
});

test("a label in a reply's list or code is not the user speaking", async () => {
  const reply = "Roles:\n- User: can read\n```\nUser: root\n```";
  expect(await turnsOf(`User: Which roles?\nAssistant: ${reply}`)).toEqual(["user|Which roles?", `assistant|${reply}`]);
});

test("people's names are speakers, and a form's fields are not", async () => {
  expect(await turnsOf("Ana: Hi\nBudi: Hello\nAna: Bye")).toEqual(["Ana|Hi", "Budi|Hello", "Ana|Bye"]);
  expect(await turnsOf("Ana: Hi\nAssistant: Hello")).toEqual(["Ana|Hi", "assistant|Hello"]);
  expect(await turnsOf("Name: Ana\nCity: Lyon")).toEqual(["user|Name: Ana\nCity: Lyon"]);
});

test("no turn is empty, and what cannot be read is refused with its cause", async () => {
  const picture = { role: "user", content: [{ type: "image_url" }] };
  expect(await readPasted(JSON.stringify([picture, { content: "Hi" }]))).toMatchObject({
    events: [{ text: "Hi" }],
    notes: ["Messages with no text, left out: 1."],
  });
  await expect(readPasted("User:\nAssistant:")).rejects.toThrow("any text");
  await expect(readPasted('[{"role":"user"')).rejects.toThrow("not JSON");
  await expect(readPasted('{"utterance":"Hi"}')).rejects.toThrow("utterance");
});
