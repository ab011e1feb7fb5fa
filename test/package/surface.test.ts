import { readdirSync, readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { z } from "zod";
import { operations } from "../../src/api/operations/index.ts";
import { agentTools } from "../../src/api/tools.ts";
import { catalog } from "../../src/cli/catalog.ts";
import { commonFlags, spelling } from "../../src/cli/flags.ts";
import { errorCodes } from "../../src/core/errors.ts";
import { openMemory } from "../../src/index.ts";
import { routes } from "../../src/memory-bank/routes.ts";
import { openApiDocument } from "../../src/server/openapi.ts";

const root = new URL("../../", import.meta.url);
const read = (file) => readFileSync(new URL(file, root), "utf8");

function exportLines() {
  return Object.entries(JSON.parse(read("package.json")).exports).flatMap(([subpath, built]) => {
    const source = read(built.replace("dist", "src").replace(/\.js$/, ".ts"));
    const listed = [...source.matchAll(/^export (?:type )?\{([^}]*)\}/gm)].flatMap(([, names]) =>
      names.match(/\w+(?=\s*(,|$))/g),
    );
    const declared = [...source.matchAll(/^export (?:async )?(?:function|class|const|interface|type) (\w+)/gm)].map(
      ([, name]) => name,
    );
    return [...listed, ...declared].map((name) => `export ingat${subpath.slice(1)} ${name}`);
  });
}

/** The options that are plain interfaces, rather than an operation's input. */
function optionLines() {
  const integrations = readdirSync(new URL("src/integrations", root), { recursive: true }).filter((file) =>
    file.endsWith(".ts"),
  );
  const files = [
    "api/open.ts",
    "store/open.ts",
    "engine/queue/worker.ts",
    "models/options.ts",
    "client/connect.ts",
    "importers/reading/types.ts",
    "testing/scripted-model.ts",
  ];
  return [...files, ...integrations.map((file) => `integrations/${file}`)].flatMap((file) =>
    [
      ...read(`src/${file}`).matchAll(
        /^export interface (\w*(?:Options|Traits|Endpoint|Source|Rule|Report))\b[^{]*\{$(.*?)^\}/gms,
      ),
    ].flatMap(([, name, body]) =>
      [...body.matchAll(/^ {2}(?:readonly )?(\w+\??)[:(]/gm)].map(([, member]) => `option ${name}.${member}`),
    ),
  );
}

function methodLines(path, handle) {
  const methods = Object.getOwnPropertyNames(Object.getPrototypeOf(handle)).filter((name) => name !== "constructor");
  const isHandle = (value) => typeof value === "object" && Object.getPrototypeOf(value) !== Object.prototype;
  return [
    ...methods.map((name) => `method ${path}.${name}`),
    ...Object.entries(handle).flatMap(([name, value]) =>
      isHandle(value) ? methodLines(`${path}.${name}`, value) : `property ${path}.${name}`,
    ),
  ];
}

/** A schema's fields, one to a line, with `?` on the optional ones. */
function fieldLines(path, schema) {
  const branches = schema.anyOf ?? schema.oneOf;
  if (branches) return branches.flatMap((branch) => fieldLines(path, branch));
  if (schema.items) return fieldLines(`${path}[]`, schema.items);
  if (schema.properties) {
    return Object.entries(schema.properties).flatMap(([name, field]) =>
      fieldLines(`${path}.${name}${schema.required?.includes(name) ? "" : "?"}`, field),
    );
  }
  if (schema.additionalProperties?.type) return fieldLines(`${path}.*`, schema.additionalProperties);
  return `${path}: ${schema.enum?.join("|") ?? schema.const ?? schema.type ?? "any"}`;
}

const shapeLines = (path, shape, io) =>
  [fieldLines(path, z.toJSONSchema(shape, { io, unrepresentable: "any" }))].flat();

function commandLines(path, { args = "", flags = {}, subcommands = {} }) {
  return [
    `command ${path} ${args}`.trim(),
    ...Object.keys(flags).map((name) => `command ${path} --${spelling(name)}`),
    ...Object.entries(subcommands).flatMap(([name, subcommand]) => commandLines(`${path} ${name}`, subcommand)),
  ];
}

it("the public surface is the one on record", async () => {
  const memory = await openMemory({ store: ":memory:", model: false, embedder: false, worker: false });
  const scope = memory.scope({ user_id: "ana" });
  const commands = await Promise.all(
    Object.values(catalog)
      .flatMap(Object.entries)
      .map(async ([name, [, load]]) => commandLines(`ingat ${name}`, (await load()).command)),
  );
  const lines = [
    ...exportLines(),
    ...optionLines(),
    ...methodLines("memory", memory),
    ...methodLines("scope", scope),
    ...methodLines("session", scope.session("s")),
    ...errorCodes.map((code) => `error ${code}`),
    ...commandLines("ingat", { flags: commonFlags }),
    ...commands.flat(),
    ...Object.entries(openApiDocument().paths).flatMap(([path, verbs]) =>
      Object.keys(verbs).map((verb) => `route ${verb.toUpperCase()} ${path}`),
    ),
    ...Object.keys(routes).map((route) => `route (Memory Bank) ${route}`),
    ...Object.entries(agentTools).flatMap(([name, tool]) => [
      `tool ${name}`,
      ...shapeLines(`tool ${name} input`, tool.input, "input"),
    ]),
    ...Object.entries(operations).flatMap(([name, { level, access, input, output }]) => [
      `operation ${name} (${level}, ${access})`,
      ...shapeLines(`operation ${name} input`, input, "input"),
      ...shapeLines(`operation ${name} output`, output, "output"),
    ]),
  ];
  await memory.close();
  await expect(`${[...new Set(lines)].sort().join("\n")}\n`).toMatchFileSnapshot("surface.txt");
});
