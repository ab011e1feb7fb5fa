import { type Json, plainText } from "../../core/json.ts";
import type { Asker } from "../ask.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import { type FieldState, groundField, pathOf } from "../ground/profile.ts";
import { locate } from "../ground/quotes.ts";
import { inferredReason, spoken } from "../ground/values.ts";
import { plain } from "../language/words.ts";
import { checkPrompt, smallVersion } from "../prompts/small.ts";
import { type Candidate, isAim } from "./candidates.ts";
import type { LeafField } from "./fields.ts";
import { selfDescription } from "./fields.ts";
import { inEnglish, longestLine, oneLine, saysYes } from "./lines.ts";

const isA = /\bi (am|m|work|m working|am working)( (still|currently|now|also))?( an?( \w+){0,2})?$/;

/** Turns candidates, in the order said, into claims. */
export async function chooseValues(asker: Asker, candidates: Candidate[], leaves: LeafField[]): Promise<Findings> {
  const standing = candidates.filter(
    (candidate) => !candidates.some((other) => outranks(other, candidate, candidates, leaves)),
  );
  const findings: Findings[] = [];
  for (const leaf of leaves) {
    const own = standing.filter((candidate) => candidate.leaf === leaf);
    findings.push(await (leaf.list ? addAll(asker, own) : setNewest(asker, own)));
  }
  return merged(findings);
}

function covers(outer: Candidate, inner: Candidate): boolean {
  return outer.line === inner.line && !inner.translated && outer.start <= inner.start && inner.end <= outer.end;
}

/** The same words fill one field only. A model that cannot say "unknown" puts them in several. */
function outranks(other: Candidate, candidate: Candidate, candidates: Candidate[], leaves: LeafField[]): boolean {
  if (other.leaf === candidate.leaf)
    return (
      covers(other, candidate) &&
      (!covers(candidate, other) || candidates.indexOf(other) < candidates.indexOf(candidate))
    );
  const guessed = ({ leaf }: Candidate) => leaf.kind === "text";
  if (!guessed(candidate) && !(covers(other, candidate) && other.leaf.kind === candidate.leaf.kind)) return false;

  const [ours, theirs] = [plainText(candidate.value), spoken(plainText(other.value))];
  if ((locate(ours, theirs) && locate(theirs, ours)) || (covers(other, candidate) && !guessed(other))) {
    const strength = (one: Candidate) => (guessed(one) ? 0 : 4) + (one.cued ? 2 : 0) + (one.leaf.list ? 1 : 0);
    return (strength(other) - strength(candidate) || leaves.indexOf(candidate.leaf) - leaves.indexOf(other.leaf)) > 0;
  }
  // A phrase that swallows another field's value is the model copying the sentence, unless it is a title or an aim.
  const title = candidate.start > 0 && /^\p{Lu}.* \p{Lu}\S*$/u.test(ours);
  const aim =
    isAim(candidate.leaf) && /\b(to|me|de|veux|mau|ingin) $/.test(candidate.line.text.slice(0, candidate.start));
  return covers(candidate, other) && !candidate.cued && !title && !aim;
}

async function setNewest(asker: Asker, candidates: Candidate[]): Promise<Findings> {
  const refusals: Findings[] = [];
  for (const candidate of candidates.toReversed()) {
    const refusal = await refusalOf(asker, candidate);
    if (!refusal) return merged([...refusals, ground(candidate.leaf.state, candidate, valueIn(candidate))]);
    refusals.push(refusal);
  }
  return merged(refusals);
}

/** The members that one line adds are one claim. */
async function addAll(asker: Asker, candidates: Candidate[]): Promise<Findings> {
  const findings: Findings[] = [];
  const passed: Candidate[] = [];
  for (const candidate of candidates) {
    const refusal = await refusalOf(asker, candidate);
    if (refusal) findings.push(refusal);
    else passed.push(candidate);
  }
  for (const first of passed.filter((candidate, index) => candidate.line !== passed[index - 1]?.line)) {
    findings.push(ground(first.leaf.state, first, passed.filter(({ line }) => line === first.line).map(valueIn)));
  }
  return merged(findings);
}

/** Code's checks come first, since they cost no model time. */
async function refusalOf(asker: Asker, candidate: Candidate): Promise<Findings | undefined> {
  const trial = ground({ ...candidate.leaf.state }, candidate, valueIn(candidate));
  const [draft] = trial.drafts;
  if (!draft) return trial;
  const reason = draft.doubt ?? ((await confirms(asker, candidate)) ? undefined : "The model did not confirm it.");
  return reason ? refused(pathOf(candidate.leaf.state), valueIn(candidate), reason, candidate.line.text) : undefined;
}

function ground(state: FieldState, { leaf, line, translated }: Candidate, value: Json): Findings {
  const { drafts, rejected } = groundField(state, { value: leaf.wrap(value) }, line.evidence, smallVersion);
  // Code matched these to the line or its translation, which is the check that an inferred value needs.
  const matched = translated || leaf.kind === "flag";
  return {
    rejected,
    drafts: drafts.map((draft) => (matched && draft.doubt === inferredReason ? { ...draft, doubt: undefined } : draft)),
  };
}

function valueIn({ leaf, line, value }: Candidate): Json {
  if (leaf.schema.format !== "date") return value;
  const [phrase, another] = line.evidence.datePhrases;
  return (!another && phrase?.readings[0]) || value;
}

async function confirms(asker: Asker, { leaf, line, value, cued, translated }: Candidate): Promise<boolean> {
  // A statement that names the field needs no second opinion.
  if (cued && ((leaf.kind !== "text" && leaf.kind !== "option") || (!line.offered && !line.text.endsWith("?"))))
    return true;
  const claimed = leaf.kind === "option" ? spoken(plainText(value)) : plainText(value);
  // The model judges English far better, so it is asked about the translation wherever that keeps the value.
  const english = await inEnglish(asker, line);
  const sentence = english && (translated || locate(claimed, english)) ? english : line.evidence.text;
  const described = line.offered ? undefined : selfDescription(sentence);
  const said = described && locate(claimed, described) ? described : sentence;
  const stated = locate(claimed, said);
  if (leaf.kind === "option" && stated && isA.test(plain(said.slice(0, stated.start)))) return true;
  const at = said.length > longestLine ? Math.max(0, said.indexOf(claimed) - longestLine / 2) : 0;
  const text = oneLine(`${line.question.slice(-longestLine / 2)} ${said.slice(at, at + longestLine)}`).trim();
  return saysYes(
    asker,
    checkPrompt(text.toWellFormed(), `The writer's ${spoken(leaf.key)} ${leaf.list ? "includes" : "is"} ${claimed}.`),
  );
}
