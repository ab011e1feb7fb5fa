import { z } from "zod";
import { revisionFields } from "../../core/learn-options.ts";
import { jsonObjectResult, jsonObjectShape, nameShape } from "../../core/shapes.ts";
import { timeShape } from "../../core/time.ts";
import { readProfile, readProfiles, setProfile } from "../../engine/kinds/profile.ts";
import { expiryFields } from "../../engine/write/expiry.ts";
import { scopeOperation } from "../operation.ts";

/** The options of any claim that the caller makes. */
export const claimFields = {
  /** When it was said. The default is now. */
  time: timeShape.optional(),
  /** True makes the call a `conflict` if the scope is empty, as after an erasure. */
  existingScope: z.boolean().optional(),
  ...expiryFields,
  ...revisionFields,
};

export const profileOperations = {
  profile: scopeOperation({
    summary: "Read one profile, now or as of a date. Unknown fields are absent.",
    access: "read",
    input: z.strictObject({
      id: nameShape,
      asOf: timeShape.optional(),
      /** Only these. Another field's expired history then does not fail the read. */
      fields: z.array(nameShape).optional(),
    }),
    output: jsonObjectResult,
    run: (ref, { id, asOf, fields }) => readProfile(ref, id, asOf?.ms, fields),
  }),
  profiles: scopeOperation({
    summary: "Read every profile, by schema id.",
    access: "read",
    input: z.strictObject({ asOf: timeShape.optional() }),
    output: z.record(z.string(), jsonObjectResult),
    run: (ref, { asOf }) => readProfiles(ref, asOf?.ms),
  }),
  setProfile: scopeOperation({
    summary: "Set fields of a profile. A null clears its field.",
    access: "write",
    input: z
      .strictObject({
        id: nameShape,
        values: jsonObjectShape,
        /** Those fields as they were read, with null for an unknown one. If one differs, it is a `conflict`. */
        expected: jsonObjectShape.optional(),
        ...claimFields,
      })
      .refine(
        ({ values, expected = {} }) => Object.keys(expected).every((field) => Object.hasOwn(values, field)),
        "`expected` names a field that is not in `values`",
      ),
    output: jsonObjectResult,
    run: (ref, { id, values, expected, ...options }) => setProfile(ref, id, values, options, expected),
  }),
};
