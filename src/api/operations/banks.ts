import { z } from "zod";
import {
  bankConfigShape,
  flushShape,
  learningShape,
  profileConfigShape,
  profileIdShape,
  retentionShape,
} from "../../core/bank.ts";
import { type JsonObject, patched } from "../../core/json.ts";
import { limits } from "../../core/limits.ts";
import { scopeShape } from "../../core/scope.ts";
import { jsonObjectShape, scopeResult } from "../../core/shapes.ts";
import {
  bankResult,
  changeBank,
  describeBank,
  expectProfiles,
  listBanks,
  listScopes,
  openBank,
  requireBank,
} from "../../engine/banks.ts";
import { forgetBank } from "../../engine/retention/forget.ts";
import { bankOperation, storeOperation } from "../operation.ts";

/** The same settings, each of which may be null to go back to its default. */
function resettable<Fields extends Record<string, z.ZodType>>({ shape }: { shape: Fields }) {
  const fields = Object.entries(shape).map(([name, field]) => [name, field.nullish()]);
  return z
    .strictObject(Object.fromEntries(fields) as { [Name in keyof Fields]: z.ZodOptional<z.ZodNullable<Fields[Name]>> })
    .optional();
}

export const bankOperations = {
  open: bankOperation({
    summary:
      "Make the bank if it is new, and store the schemas that a program starts with. An older schema never undoes a newer one.",
    access: "admin",
    input: z.strictObject({ profiles: z.record(profileIdShape, profileConfigShape).default({}) }),
    output: bankResult,
    run: async (ref, { profiles }) => describeBank(await openBank(ref, profiles)),
  }),
  config: bankOperation({
    summary: "Read the bank's configuration.",
    access: "read",
    input: z.strictObject({}),
    output: bankResult.shape.config,
    run: async (ref) => describeBank(await requireBank(ref)).config,
  }),
  configure: bankOperation({
    summary:
      "Change the bank's configuration. What is left out stays, and a null resets a setting or removes a schema.",
    access: "admin",
    input: z.strictObject({
      profiles: z.record(profileIdShape, profileConfigShape.nullable()).optional(),
      /** The schemas as they were read, or null for an id that must be free. If one differs, it is a `conflict`. */
      expectedProfiles: z.record(profileIdShape, profileConfigShape.nullable()).optional(),
      learning: resettable(learningShape),
      learningByScope: bankConfigShape.shape.learningByScope.unwrap().optional(),
      flush: resettable(flushShape),
      retention: resettable(retentionShape),
      metadata: jsonObjectShape.optional(),
    }),
    output: bankResult.shape.config,
    async run(ref, { learningByScope, expectedProfiles = {}, ...sections }) {
      const patches = Object.entries(JSON.parse(JSON.stringify(sections))) as [keyof typeof sections, JsonObject][];
      const row = await changeBank(ref, (config) => {
        expectProfiles(config, expectedProfiles);
        const changed = patches.map(([name, patch]) => [name, patched(config[name] as JsonObject, patch)]);
        return {
          config: {
            ...config,
            ...Object.fromEntries(changed),
            learningByScope: learningByScope ?? config.learningByScope,
          },
        };
      });
      return describeBank(row).config;
    },
  }),
  scopes: bankOperation({
    summary: "List scopes, in a fixed order.",
    access: "read",
    input: z.strictObject({
      /** Only scopes that have these keys and values. */
      containing: scopeShape.optional(),
      /** Only scopes with this in a value, in any case. `key=part` looks under one key, and commas join several. */
      matching: z.string().max(limits.scopeBytes).optional(),
      /** The default is all. */
      limit: z.int().min(1).optional(),
      /** The last scope of the page before. */
      after: scopeShape.optional(),
    }),
    output: z.array(scopeResult),
    run: listScopes,
  }),
  "banks.list": storeOperation({
    summary: "List the store's banks.",
    access: "read",
    input: z.strictObject({}),
    output: z.array(bankResult),
    run: ({ engine }) => listBanks(engine),
  }),
  "banks.delete": bankOperation({
    summary: "Erase the bank and everything in it. This cannot be undone.",
    access: "admin",
    input: z.strictObject({}),
    output: z.object({ name: z.string() }),
    async run(ref) {
      await forgetBank(ref);
      return { name: ref.bank };
    },
  }),
};
