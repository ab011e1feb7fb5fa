import { isCode, isPlaceholder } from "./code-values.ts";
import { isJsonObject, type Json } from "./json.ts";
import { storable } from "./text.ts";

/** `key` is the name that the text is stored under, when it is inside an object. */
export type Redact = (text: string, key?: string) => Promise<string>;

type Span = [start: number, end: number];

const mark = "[redacted]";

const passwordName =
  "pass(?:word|wd|phrase)|(?<=(?:db|smtp|mail|redis|mysql|admin|root)_)(?:pass|pwd)|mot.de.passe|kata.sandi";
const keyName =
  "secret|(?:api|access|secret|private|account|signing|encryption|master|license)[_ -]?key|(?<!page[_-]?)token";
const secretKey = new RegExp(`(?:${passwordName}|${keyName}|authorization|cookie|credentials?)$`, "i");
/** The name may end in a quotation mark, or in Markdown's emphasis on either side of the colon. */
const emphasis = "[*_`]{1,3}";
const assigned = String.raw`(?:\\?["']|${emphasis})?[ \t]{0,20}(?:=>|:=|[:=])(?:${emphasis}(?=\s))?(?!${emphasis}\s)[ \t]{0,20}`;

/** What the preset lets through. The last group that matched is the secret; with no group, all of it is. */
const patterns = [
  /\b(?:AKIA|ASIA)[A-Z0-9]{16}\b/,
  /\b(?:sk-|[sr]k_(?:live|test)_|whsec_|gsk_|xai-|hf_|glpat-|pypi-|dop_v1_|GOCSPX-|AIza|ya29\.)(?=[\w-]{0,60}[A-Z\d])[\w-]{20,}/,
  /(?<![\w-])eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/,
  /\b\d{8,10}:AA[\w-]{33}/,
  /-----BEGIN [A-Z ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:(?:(?!-----)[\s\S]){0,10000}-----END [A-Z ]{0,40}-----|[\w+/=\s\\]*)/,
  /:\/\/[^\s:/@]{0,256}:([^\s/"']{1,256})@/,
  /\bcurl\b[^\n]{0,500}? (?:-u ?|--user[ =])["']?[^\s:]{1,256}:([^\s"']+)/,
  /\b(?:mysql\w*|mariadb)\b[^\n|;&]{0,500}? -p["']?([^\s"']+)/,
  new RegExp(String.raw`--[\w-]{0,30}(?:${passwordName}) ["']?(?![-<>|&])([^\s"']+)`, "i"),
  new RegExp(String.raw`--[\w-]{0,30}(?:${keyName}) ["']?((?=[\w.~+/=-]{0,100}\d)\w[\w.~+/=-]{7,})`, "i"),
  /\b(?:set-)?cookie: ([\w.-]{1,100}=[^\n"']+)/i,
  /\bBearer ((?=[\w.~+/-]{0,60}\d)[\w.~+/=-]{12,})/i,
  new RegExp(String.raw`\bauthorization${assigned}\\?["']?(?:Bearer|Basic|Token) ([\w.~+/=-]+)`, "i"),
  new RegExp(String.raw`(?:${passwordName}|${keyName})${assigned}(\\?["'])((?:(?!\1)(?:\\.|[^\\\n])){1,2000})\1`, "i"),
  new RegExp(String.raw`(?:${passwordName})${assigned}([^\s"'\\{[,][^\s"]*)`, "i"),
  // Without a digit, these are more often prose or code: "the password is wrong", `token = readToken()`.
  new RegExp(
    String.raw`(?:${keyName})(?:${assigned}| is )(?:${emphasis})?((?=[\w.~+/=-]{0,100}\d)[\w.~+/=-]{8,})`,
    "i",
  ),
  new RegExp(String.raw`(?:${passwordName}) (?:is|est|adalah):? ((?=\S{0,60}\d)\S{4,})`, "i"),
].map((pattern) => new RegExp(pattern, `${pattern.flags}dg`));

let preset: Promise<typeof import("@secretlint/secretlint-rule-preset-recommend")> | undefined;

/** Runs the rules without secretlint's core, whose profiler keeps some 35 entries for every call for good. */
async function presetSpans(content: string): Promise<Span[]> {
  const spans: Span[] = [];
  const context = {
    createTranslator: () => (_id: string, data: unknown) => data,
    report({ message, range }: { message?: { KEY?: string }; range: Span }) {
      // The AWS rule's range begins at the key's name, and so ends halfway through the key.
      const at = message?.KEY ? content.indexOf(message.KEY, range[0]) : -1;
      spans.push(message?.KEY && at !== -1 ? [at, at + message.KEY.length] : range);
    },
  };
  const source = { content, filePath: "message.txt", ext: ".txt", contentType: "text" };
  preset ??= import("@secretlint/secretlint-rule-preset-recommend");
  // The filter rule is left out, or a message could switch redaction off with a `secretlint-disable` comment.
  const scanners = (await preset).rules.filter((rule) => !rule.meta.id.endsWith("filter-comments"));
  for (const rule of scanners) await rule.create(context as never, {}).file?.(source as never);
  return spans;
}

function standsForSecret(text: string, [start, end]: Span): boolean {
  const before = text.slice(Math.max(0, start - 100), start);
  const value = text.slice(start, end);
  return isPlaceholder(value) || isCode(before, value + (/^\S{0,200}/.exec(text.slice(end, end + 200))?.[0] ?? ""));
}

/** Replaces keys, tokens and passwords with a mark. A text stored under a name such as `password` goes whole. */
export async function withoutSecrets(text: string, key = ""): Promise<string> {
  if (text !== "" && secretKey.test(key)) return mark;
  const matches = patterns.flatMap((pattern) => [...text.matchAll(pattern)]);
  const found = matches.map((match) => match.indices?.at(-1) as Span);
  const spans = [...(await presetSpans(text)), ...found.filter((span) => !standsForSecret(text, span))];
  let clean = "";
  let done = 0;
  for (const [start, end] of spans.sort((a, b) => a[0] - b[0])) {
    if (start >= done) clean += text.slice(done, start) + mark;
    done = Math.max(done, end);
  }
  return clean + text.slice(done);
}

/** Passes every string and number in a value through `redact`. */
export async function redactJson(redact: Redact, value: Json, key?: string): Promise<Json> {
  if (typeof value === "string" || typeof value === "number") {
    const clean = await redact(String(value), key);
    return clean === String(value) ? value : storable(clean);
  }
  if (Array.isArray(value)) {
    const items = [];
    for (const item of value) items.push(await redactJson(redact, item, key));
    return items;
  }
  if (!isJsonObject(value)) return value;
  const members = [];
  for (const [name, item] of Object.entries(value)) members.push([name, await redactJson(redact, item, name)]);
  return Object.fromEntries(members);
}
