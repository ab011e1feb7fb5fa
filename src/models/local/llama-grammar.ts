import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";

const basics = String.raw`
char ::= [^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4})
string ::= "\"" char* "\""
integer ::= "-"? ("0" | [1-9] [0-9]{0,15})
number ::= integer ("." [0-9]{1,16})?
boolean ::= "true" | "false"
null ::= "null"
member ::= string ":" " "? value
object ::= "{" (member ("," " "? member)*)? "}"
array ::= "[" (value ("," " "? value)*)? "]"
value ::= string | number | boolean | null | object | array
`;

const comma = '"," " "?';
const literal = (value: Json) => JSON.stringify(JSON.stringify(value));

/**
 * A llama.cpp grammar for the JSON Schemas of our prompts. node-llama-cpp's own makes every
 * property required, which forces a model to invent, and allows indentation, which wastes tokens.
 */
export function grammarOf(schema: JsonObject): string {
  const rules: string[] = [];
  const named = (body: string) => `r${rules.push(body) - 1}`;

  function ruleFor(node: Json | undefined): string {
    if (!isJsonObject(node)) return "value";
    if (Array.isArray(node.anyOf)) return named(node.anyOf.map(ruleFor).join(" | "));
    if (node.const !== undefined) return named(literal(node.const));
    if (Array.isArray(node.enum)) return named(node.enum.map(literal).join(" | "));
    if (Array.isArray(node.type)) return named(node.type.map((type) => ruleFor({ ...node, type })).join(" | "));
    if (node.type === "string" && node.maxLength) return named(`"\\"" char{0,${node.maxLength}} "\\""`);
    if (node.type === "array") {
      if (node.maxItems === 0) return named('"[]"');
      const item = ruleFor(node.items);
      const more = typeof node.maxItems === "number" ? `{0,${node.maxItems - 1}}` : "*";
      return named(`"[" (${item} (${comma} ${item})${more})? "]"`);
    }
    if (!isJsonObject(node.properties)) return typeof node.type === "string" ? node.type : "value";
    const required = Array.isArray(node.required) ? node.required : [];
    // Built from the end: `first` is what may open the object from this member on, and `rest` what may follow a member.
    let [first, rest] = ['""', '""'];
    for (const [key, child] of Object.entries(node.properties).reverse()) {
      const member = `${literal(key)} ":" " "? ${ruleFor(child)} ${rest}`;
      const optional = !required.includes(key);
      first = named(optional ? `${member} | ${first}` : member);
      rest = named(optional ? `${comma} ${member} | ${rest}` : `${comma} ${member}`);
    }
    return named(`"{" ${first} "}"`);
  }

  const root = ruleFor(schema);
  return `root ::= ${root}\n${rules.map((body, index) => `r${index} ::= ${body}`).join("\n")}${basics}`;
}
