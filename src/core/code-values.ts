// What follows a name such as `password` is often code: a type, a variable or a call. Where it could be either, it
// counts as a secret.

/** A value that is filled in from somewhere else, such as `$TOKEN`, `${token}`, `{{ token }}` or `<your key>`. */
export function isPlaceholder(value: string): boolean {
  return /^(?:\$[A-Z][A-Z_\d]*_[A-Z_\d]+[,;)]*|\$[A-Z]+[,;)]*|\$\{\{.*|\$\{[\w.]+\}[,;)]*|\$\([a-z].*|\{\{.*\}\}|<[a-z_ -]+>|%s)$/.test(
    value,
  );
}

const keywords = new Set(
  `any await bool boolean Buffer bytes false False int lambda new nil None null number optional required SecretStr
  SecretString str string String text true True typeof Uint8Array undefined unknown`.split(/\s+/),
);
const name = String.raw`[A-Za-z_$][\w$]*`;
const path = String.raw`${name}(?:(?:\??\.|::|->)${name})*`;
const call = new RegExp(String.raw`^${path}(?:[(<[](?:["'\`]|$)|[(<[](?!\d).*(?:[)\]>][,;!?]*|,)$)`);
const member =
  /^\$?(?:this|self|process|import|env|os|req|request|ctx|body|data|form|input|props|state|params|args|opts|options|config|cfg|settings|user|credentials|var)(?:\??\.|->)[A-Za-z_]|^[a-z]\w*(?:\??\.\w+)*\??\.(?:password|passwd|token|value)$/;
/** In these places a literal would be in quotation marks. */
const declaration = /(?:\b(?:const|let|var|val|final) [\w$ :]+=|\b(?:this|self)\.\w+ =|:=|=>) *$/;

/** Whether an unquoted value is code. `before` ends with the name and its `=` or `:`. */
export function isCode(before: string, value: string): boolean {
  if (!/(?:[:=]|=>)[ \t]*$/.test(before) || /:\/\/\S*$/.test(before)) return false;
  const word = value.replace(/^[&!]/, "").replace(/(?:\[\])?[?,;:)}|]*$/, "");
  const isComparison = /^==?$/.test(value) && before.endsWith("=");
  if (isComparison || keywords.has(word) || call.test(value) || member.test(word)) return true;
  if (declaration.test(before)) return /^[A-Za-z_$][A-Za-z_$.]*$/.test(word) || /^[a-z]\w*\.\w/.test(word);
  const isTypedMember = /: $/.test(before) && /^[A-Z][a-z]+\d*(?:[A-Z][a-z]+)*;/.test(value);
  const isVariable =
    /^(?:password|passwd|[a-z]+(?:Password|_password))$/.test(word) && !/[A-Z]{3}(?:=|: )$/.test(before);
  return isTypedMember || isVariable;
}
