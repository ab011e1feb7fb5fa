/** What could move the cursor, recolour the screen or reorder the text around it. Tabs and line feeds cannot. */
const controls = /(?![\t\n])[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu;

const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;

/** Shows each control character as its escape. */
export function printable(text: string): string {
  return text.replaceAll("\r\n", "\n").replace(controls, escaped);
}

/** JSON that reads back exactly, and is safe to print. */
export function printableJson(value: unknown, indent?: number): string {
  return printable(JSON.stringify(value, null, indent));
}

export function showValue(value: unknown): string {
  if (value === null || value === undefined) return "";
  if (Array.isArray(value)) return value.map(showValue).join(", ");
  return typeof value === "object" ? JSON.stringify(value) : String(value);
}

export function showScope(scope: Readonly<Record<string, string>>): string {
  return Object.entries(scope)
    .map((pair) => pair.join("=").replaceAll(",", "\\,"))
    .join(",");
}

/** To the minute, at the offset where it was said. */
export function showTime(iso: string): string {
  return iso.slice(0, 16).replace("T", " ");
}

export function counted(count: number, one: string, many = `${one}s`): string {
  return `${count.toLocaleString("en")} ${count === 1 ? one : many}`;
}
