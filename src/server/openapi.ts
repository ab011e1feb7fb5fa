import { z } from "zod";
import type { Operation } from "../api/operation.ts";
import { operations } from "../api/operations/index.ts";
import { bankNameShape, defaultBank } from "../core/bank.ts";
import { errorCodes } from "../core/errors.ts";
import { scopeShape } from "../core/scope.ts";
import { scopeResult } from "../core/shapes.ts";

function schemaOf(shape: z.ZodType, io: "input" | "output") {
  const { $schema, ...schema } = z.toJSONSchema(shape, { io, unrepresentable: "any" });
  return schema;
}

const json = (schema: object) => ({ "application/json": { schema } });

const errorResult = z.object({
  error: z.object({
    code: z.enum(errorCodes),
    message: z.string(),
    retryable: z.boolean(),
    retryAfterMs: z.number().optional(),
  }),
});

const accessResult = z.object({
  keyRequired: z.boolean(),
  grant: z.object({ bank: z.string().optional(), scope: scopeResult.optional(), readOnly: z.boolean() }).nullable(),
});

function responses(result: z.ZodType) {
  return {
    200: { description: "The result.", content: json(schemaOf(result, "output")) },
    default: { $ref: "#/components/responses/Error" },
  };
}

function describeOperation(name: string, { summary, access, level, input, output }: Operation) {
  const body = schemaOf(input, "input");
  if (level === "scope") {
    body.properties = { scope: schemaOf(scopeShape, "input"), ...body.properties };
    body.required = ["scope", ...(body.required ?? [])];
  }
  return {
    operationId: name,
    summary,
    tags: [level],
    "x-access": access,
    parameters: [{ $ref: "#/components/parameters/Bank" }],
    requestBody: { required: body.required !== undefined, content: json(body) },
    responses: responses(output),
  };
}

export function openApiDocument(): object {
  const paths = Object.entries(operations).map(([name, operation]) => [
    `/api/v1/banks/{bank}/${name}`,
    { post: describeOperation(name, operation) },
  ]);
  const access = {
    operationId: "access",
    summary: "Say whether a key is needed, and what the one presented may do.",
    tags: ["store"],
    responses: responses(accessResult),
  };
  return {
    openapi: "3.1.0",
    info: { title: "Ingat", version: "1", description: "Memory for AI agents." },
    tags: [
      { name: "scope", description: "Works on one scope, which the body names." },
      { name: "bank", description: "Works on a bank." },
      { name: "store", description: "Reaches past the bank." },
    ],
    security: [{ bearer: [] }, { googleKey: [] }, {}],
    paths: { ...Object.fromEntries(paths), "/api/v1/access": { get: access } },
    components: {
      securitySchemes: {
        bearer: { type: "http", scheme: "bearer" },
        googleKey: { type: "apiKey", in: "header", name: "x-goog-api-key" },
      },
      parameters: {
        Bank: {
          name: "bank",
          in: "path",
          required: true,
          schema: schemaOf(bankNameShape, "input"),
          example: defaultBank,
        },
      },
      responses: { Error: { description: "A refusal or a failure.", content: json(schemaOf(errorResult, "output")) } },
    },
  };
}
