import { canonicalJson, isJsonObject, type Json, type JsonObject, own } from "../../core/json.ts";

type Test = (field: Json | undefined, operand: Json) => boolean;

const equals: Test = (field, operand) => field !== undefined && canonicalJson(field) === canonicalJson(operand);
const isAmong: Test = (field, operand) => Array.isArray(operand) && operand.some((each) => equals(field, each));

/** LangGraph's operators, which order by number. */
const operators: Record<string, Test> = {
  $eq: equals,
  $ne: (field, operand) => !equals(field, operand),
  $gt: (field, operand) => Number(field) > Number(operand),
  $gte: (field, operand) => Number(field) >= Number(operand),
  $lt: (field, operand) => Number(field) < Number(operand),
  $lte: (field, operand) => Number(field) <= Number(operand),
  $in: isAmong,
  $nin: (field, operand) => !isAmong(field, operand),
};

function isCondition(wanted: Json): wanted is JsonObject {
  return isJsonObject(wanted) && Object.keys(wanted).every((name) => Object.hasOwn(operators, name));
}

/** Whether each of the filter's fields equals the value's, or passes its operators. */
export function passes(value: Json, filter: JsonObject): boolean {
  return Object.entries(filter).every(([name, wanted]) => {
    const field = isJsonObject(value) ? own(value, name) : undefined;
    if (!isCondition(wanted)) return equals(field, wanted);
    return Object.entries(wanted).every(([operator, operand]) => operators[operator]?.(field, operand));
  });
}
