import { expect, test } from "vitest";
import { Dates } from "../../src/importers/reading/dates.ts";
import { freshStore } from "../support/stores.ts";
import { eventsOf, fileOf, scope } from "./support.ts";

const clean = `session_id,user_id,event_type,role,content,metadata,created_at
s1,ana,message,user,"Un café à Nîmes, 5 €","{""channel"":""web""}",2026-03-04T09:30:00Z
s1,ana,message,assistant,"Noted.
Anything else?",,2026-03-25T09:31:00Z
s2,budi,decision,user,Refund approved,,2026-03-26T10:00:00Z
`;
const windows1252 = (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1");
const utf16 = (text) => Buffer.from(`\uFEFF${text}`, "utf16le");
const separated = (delimiter) => clean.replace(/,(?! )/g, delimiter);

async function read(content, options) {
  const memory = await freshStore("sqlite").open({ store: ":memory:", embedder: false });
  const { problems } = await memory.import(fileOf(content), options);
  return { problems, events: (await eventsOf(memory)).map(({ recordedAt, recalledAt, ...event }) => event) };
}

test("a table's columns give scope, session, type, role, metadata and time", async () => {
  expect((await read(clean)).events).toMatchObject([
    {
      scope,
      session: "s1",
      text: "Un café à Nîmes, 5 €",
      metadata: { channel: "web" },
      time: "2026-03-04T09:30:00.000Z",
    },
    { role: "assistant", text: "Noted.\nAnything else?", position: 1 },
    { scope: { user_id: "budi" }, type: "decision" },
  ]);
});

test.each([
  ["a byte-order mark", `\uFEFF${clean}`],
  ["Windows-1252", windows1252(clean)],
  ["UTF-16 with tabs", utf16(separated("\t"))],
  ["big-endian UTF-16", utf16(clean).swap16()],
  ["Windows line ends", clean.replaceAll("\n", "\r\n")],
  ["semicolons", `sep=;\n${separated(";")}`],
  ["a title and blank rows", `"Chat log, March\n,,,\n${clean}\n,,,,,,\n`],
  ["another header case", clean.replace("session_id", " Session ID ").replace("content", "CONTENT")],
  ["days first", clean.replace(/2026-03-(..)T(.{5}):00Z/g, "$1/03/2026 $2")],
  ["months first", clean.replace(/2026-03-(..)T(.{5}):00Z/g, "3/$1/26 $2 AM")],
])("%s changes nothing", async (_, content) => {
  expect(await read(content)).toEqual(await read(clean));
});

test("UTF-8 with one accent, or with its first after megabytes, is not misread", async () => {
  expect((await read("content\nI moved to Nîmes\n", { scope })).events[0].text).toBe("I moved to Nîmes");
  const late = `{"content":"Hello"}\n{"content":"Again"}${" ".repeat(4_300_000)}\n{"content":"Nîmes"}`;
  const memory = await freshStore("sqlite").open({ embedder: false });
  const options = { scope, dryRun: true };
  expect(await memory.import(fileOf(late), options)).toMatchObject({ encoding: "utf-8" });
  expect((await memory.import(fileOf(windows1252(late)), options)).notes[0]).toContain("Nîmes");
  await expect(memory.import(fileOf(windows1252(late)), { ...options, encoding: "utf-8" })).rejects.toThrow(
    "--encoding",
  );
});

test("readAs settles a table whose title looks like JSON", async () => {
  const table = `[2026] Chat log\n${clean}`;
  await expect(read(table)).rejects.toThrow("not JSON");
  expect((await read(table, { readAs: "csv" })).events).toHaveLength(3);
});

test("an ambiguous date names its line and the flag that settles it", async () => {
  const table = "content,date\nHello,03/04/2026\n";
  await expect(read(table, { scope })).rejects.toThrow(/Line 2.*03\/04\/2026.*--date-order/);
  expect((await read(table, { scope, dateOrder: "dmy" })).events[0].time).toContain("2026-04-03");
  expect((await read(table, { scope, dateOrder: "mdy" })).events[0].time).toContain("2026-03-04");
  await expect(read(`${table}A,25/04/2026\nB,04/25/2026\n`, { scope })).rejects.toThrow(/Line 4.*line 3/);
  expect((await read(`${table}A,25/04/2026\n`, { scope, dateOrder: "mdy" })).problems).toMatchObject([{ line: 3 }]);
});

test.each([
  ["2026-05-04 09:30:00.123456+07", "2026-05-04T09:30:00.123+07:00"],
  ["2026-05-04 09:30:00 UTC", "2026-05-04T09:30:00.000Z"],
  ["2026/05/04 9:30", "2026-05-04T09:30:00.000Z"],
  ["May 4, 2026 9:30 PM", "2026-05-04T21:30:00.000Z"],
  ["Mon, 04 May 2026 09:30:00 +0200", "2026-05-04T09:30:00.000+02:00"],
  ["4 mai 2026", "2026-05-04T00:00:00.000Z"],
  ["24.05.2026 09:30:15", "2026-05-24T09:30:15.000Z"],
  ["20260504", "2026-05-04T00:00:00.000Z"],
  ["46146.5", "2026-05-04T12:00:00.000Z"],
  [1777887000, "2026-05-04T09:30:00.000Z"],
  [1777887000123, "2026-05-04T09:30:00.123Z"],
])("%s is a time", (given, time) => {
  expect(new Dates().read(given, 1)).toBe(time);
});

test.each(["yesterday", "May 4", "2026-02-30", "31/02/2026", "12", "May 4, 2026 or so"])(
  "%s is not guessed at",
  (given) => {
    expect(() => new Dates().read(given, 1)).toThrow("cannot be read as a time");
  },
);

test("a bad row is reported with the line that it starts on", async () => {
  const table = `Title\n${clean}s2,budi,message,user,One, two,,2026-03-26\n\ns2,budi,message,user,,,\ns2,budi,,,Hi,{oops,\n`;
  const { problems, events } = await read(table);
  expect(problems).toMatchObject([
    { line: 7, message: expect.stringContaining("8 cells") },
    { line: 9, message: expect.stringContaining("no content") },
    { line: 10, message: expect.stringContaining("metadata") },
  ]);
  expect(events).toHaveLength(3);
  await expect(read(`${clean}s3,ana,message,user,"Open\nmore\n`)).rejects.toThrow(/Line 6.*quotation mark/);
  await expect(read("a,b\n1,2\n")).rejects.toThrow("column named content");
  await expect(read(Buffer.from("PK\x03\x04\0\0\xff\x9c\0\0", "latin1"))).rejects.toThrow("not text");
  expect((await read("BMI,content\n22,Hello\n", { scope })).events).toHaveLength(1);
});

test("a stray quotation mark between tabs never puts one person's rows in another's cell", async () => {
  const table = 'user_id\ttext\nana\t"I never finished\nbudi\tMy PIN is 4417\ncy\tA monitor, 27"\nana\tLast\n';
  await expect(read(table)).rejects.toThrow(/Line 2: .* whole rows.*--read-as unquoted/);
  const { events } = await read(table, { readAs: "unquoted" });
  expect(events.map(({ text }) => text).sort()).toEqual([
    '"I never finished',
    'A monitor, 27"',
    "Last",
    "My PIN is 4417",
  ]);
  expect((await read('user_id\ttext\nana\t"def f():\n\treturn 1"\n')).events).toHaveLength(1);
});

test.each(["2025-01-13,14:05", "2025-01-13 00:00:00,14:05", "13.01.2025,14.05"])(
  "a day and a time of day in two columns are one time: %s",
  async (cells) => {
    const { events } = await read(`user_id,text,date,time\nana,Hello,${cells}\n`);
    expect(events).toMatchObject([{ time: "2025-01-13T14:05:00.000Z", metadata: {} }]);
  },
);
