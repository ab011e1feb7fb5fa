import { isJsonObject, type Json, own, plainText } from "../../core/json.ts";

/** The text at LangGraph's index paths: `title`, `meta.author`, `pages[*].text`, `tags[-1]`, `{a,b.c}` or `$`. */
export function textAt(value: Json, paths: string[]): string {
  return paths
    .flatMap((path) => valuesAt(value, path))
    .filter((found) => found !== null)
    .map(plainText)
    .join("\n");
}

function valuesAt(root: Json, path: string): Json[] {
  const steps: string[] = path.match(/\{[^}]*\}|[^.[\]{]+/g) ?? [];
  return steps.reduce((values, step) => values.flatMap((value) => follow(value, step)), [root]);
}

function follow(value: Json, step: string): Json[] {
  if (step === "$") return [value];
  if (step.startsWith("{"))
    return step
      .slice(1, -1)
      .split(",")
      .flatMap((path) => valuesAt(value, path.trim()));
  if (typeof value !== "object" || value === null) return [];
  if (step === "*") return Object.values(value);
  const next = isJsonObject(value) ? own(value, step) : /^-?\d+$/.test(step) ? value.at(Number(step)) : undefined;
  return next === undefined ? [] : [next];
}
