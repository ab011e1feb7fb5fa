import { applyClaim, type ClaimOp } from "../../core/claim.ts";
import { isJsonObject, type Json, present } from "../../core/json.ts";
import { isList, type ProfileField } from "../../core/profile-schema.ts";
import { retraction } from "../language/lexicon.ts";
import { isNegated, plain } from "../language/words.ts";
import type { Checker } from "./evidence.ts";
import { draftOf, type Findings, merged, refused } from "./findings.ts";
import { fitted, isEmpty, labelOf, sift } from "./values.ts";

/** A field of one profile, with its value as it stands while a batch is learned. */
export interface FieldState {
  profile: string;
  about: string | undefined;
  field: ProfileField;
  value: Json | undefined;
}

export interface FieldChange {
  op?: ClaimOp;
  value?: Json;
  /** With `clear`: the user asked to have it forgotten. */
  forget?: true;
}

export function pathOf({ profile, field }: FieldState): string {
  return `${profile}.${field.name}`;
}

/** Checks a change to a field, and applies what passes to the state. */
export function groundField(state: FieldState, change: FieldChange, evidence: Checker, prompt: string): Findings {
  const { field, value: held } = state;
  const path = pathOf(state);
  if (change.op !== "clear" && isEmpty(change.value)) return merged([]);
  if (field.readOnly) return refused(path, change.value, "Only the caller writes this field.", evidence.text);

  const propose = (op: ClaimOp, fragment: Json | undefined, reason: string | undefined): Findings => {
    const target = { kind: "profile", schema: state.profile, field: field.name } as const;
    const draft = draftOf(path, { target, op, ...present({ fragment, forget: change.forget }), prompt }, evidence);
    draft.claim = { field: labelOf(field.name, field.schema), op, value: fragment ?? held };
    if (reason) draft.doubt = reason;
    else state.value = applyClaim(state.value, draft.proposal);
    return { drafts: [draft], rejected: [] };
  };
  const withdraws = isNegated(evidence.text) || retraction.test(plain(evidence.text));
  const notWithdrawn = withdraws ? undefined : "Its quote does not withdraw the value.";
  if (change.op === "clear") return propose("clear", undefined, notWithdrawn);

  const value = fitted(change.value ?? null, field.schema);
  const checked = (op: ClaimOp | undefined, part: Json): Findings => {
    const removes = op === "remove";
    const place = { name: field.name, schema: field.schema, held: removes ? undefined : held };
    const sifted = sift(part, { ...place, as: removes ? "mention" : "own" }, evidence);
    const refusals = sifted.refused.map((item) => refused(path, item.value, item.reason, evidence.text));
    if (sifted.value === undefined) return merged(refusals);
    if (removes) return merged([...refusals, propose("remove", sifted.value, sifted.doubt ?? notWithdrawn)]);
    const operation = operationFor(state, op, sifted.value);
    const fault = field.fault(applyClaim(state.value, { op: operation, fragment: sifted.value }) ?? null);
    if (fault)
      return merged([...refusals, refused(path, sifted.value, `It breaks the schema: ${fault}.`, evidence.text)]);
    return merged([...refusals, propose(operation, sifted.value, sifted.doubt)]);
  };

  // Models often answer with the whole new list. Only its difference from the old one is a claim.
  const dropped = held !== undefined && applyClaim(held, { op: "remove", fragment: value });
  if (change.op !== "set" || !isList(field.schema) || dropped === false || dropped === held)
    return checked(change.op, value);
  return merged([...(dropped === undefined ? [] : [checked("remove", dropped)]), checked("add", value)]);
}

/** Lists and objects grow unless they are expressly replaced, so that the order of arrival does not matter. */
function operationFor(
  { field: { schema }, value: held }: FieldState,
  asked: ClaimOp | undefined,
  value: Json,
): ClaimOp {
  if (isJsonObject(value)) return "add";
  if (isList(schema) || Array.isArray(value)) return asked === "set" && held !== undefined ? "set" : "add";
  return "set";
}
