import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readConversation, readSchema } from "../../examples/demo-input.ts";
import { scratchFolder } from "../support/stores.ts";

function saved(content) {
  const path = join(scratchFolder(), "chat.json");
  writeFileSync(path, content);
  return path;
}

const chat = '[{"role":"user","content":"Hélène"}]';

test.each([
  ["a clean file", chat],
  ["a byte order mark and CRLF", `\uFEFF${chat}\r\n`],
  [
    "content in parts",
    '[{"role":"user","content":[{"type":"text","text":"Hélène"}]},{"role":"assistant","content":null}]',
  ],
])("the demo reads %s", (_, content) => {
  expect(readConversation(saved(content))).toEqual([{ role: "user", text: "Hélène" }]);
});

test.each([
  [Buffer.from(`\uFEFF${chat}`, "utf16le"), /not UTF-8/],
  [Buffer.from(chat, "latin1"), /not UTF-8/],
  [chat.slice(0, -1), /not valid JSON/],
  ['{"messages":[]}', /JSON array/],
  ["[]", /no message is from the user/],
])("the demo names what is wrong with a conversation (%#)", (content, message) => {
  expect(() => readConversation(saved(content))).toThrow(message);
});

test("the demo refuses a schema that has no properties", () => {
  expect(() => readSchema(saved('{"name":"string"}'))).toThrow(/"properties"/);
});
