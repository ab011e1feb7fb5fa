import { type Json, plainText } from "../../core/json.ts";
import type { Asker } from "../ask.ts";
import { locate } from "../ground/evidence.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import { groundField, pathOf, type Slot } from "../ground/profile.ts";
import { inferredReason, spoken } from "../ground/values.ts";
import { plain } from "../language/words.ts";
import { checkPrompt, smallVersion } from "../prompts/small.ts";
import type { Blank } from "./blanks.ts";
import { isAim, type Lead } from "./leads.ts";
import { inEnglish, longestLine } from "./lines.ts";
import { selfDescription } from "./persona.ts";
import { oneLine, saysYes } from "./questions.ts";

const isA = /\bi (am|m|work|m working|am working)( (still|currently|now|also))?( an?( \w+){0,2})?$/;

/** Turns leads, in the order said, into claims. */
export async function settle(asker: Asker, leads: Lead[], blanks: Blank[]): Promise<Findings> {
  const standing = leads.filter((lead) => !leads.some((other) => outranks(other, lead, leads, blanks)));
  const findings: Findings[] = [];
  for (const blank of blanks) {
    const own = standing.filter((lead) => lead.blank === blank);
    findings.push(await (blank.list ? addAll(asker, own) : setNewest(asker, own)));
  }
  return merged(findings);
}

function covers(outer: Lead, inner: Lead): boolean {
  return outer.line === inner.line && !inner.translated && outer.start <= inner.start && inner.end <= outer.end;
}

/** The same words fill one field only. A model that cannot say "unknown" puts them in several. */
function outranks(other: Lead, lead: Lead, leads: Lead[], blanks: Blank[]): boolean {
  if (other.blank === lead.blank)
    return covers(other, lead) && (!covers(lead, other) || leads.indexOf(other) < leads.indexOf(lead));
  const guessed = ({ blank }: Lead) => blank.kind === "text";
  if (!guessed(lead) && !(covers(other, lead) && other.blank.kind === lead.blank.kind)) return false;

  const [ours, theirs] = [plainText(lead.value), spoken(plainText(other.value))];
  if ((locate(ours, theirs) && locate(theirs, ours)) || (covers(other, lead) && !guessed(other))) {
    const strength = (one: Lead) => (guessed(one) ? 0 : 4) + (one.cued ? 2 : 0) + (one.blank.list ? 1 : 0);
    return (strength(other) - strength(lead) || blanks.indexOf(lead.blank) - blanks.indexOf(other.blank)) > 0;
  }
  // A phrase that swallows another field's value is the model copying the sentence, unless it is a title or an aim.
  const title = lead.start > 0 && /^\p{Lu}.* \p{Lu}\S*$/u.test(ours);
  const aim = isAim(lead.blank) && /\b(to|me|de|veux|mau|ingin) $/.test(lead.line.text.slice(0, lead.start));
  return covers(lead, other) && !lead.cued && !title && !aim;
}

async function setNewest(asker: Asker, leads: Lead[]): Promise<Findings> {
  const refusals: Findings[] = [];
  for (const lead of leads.toReversed()) {
    const refusal = await refusalOf(asker, lead);
    if (!refusal) return merged([...refusals, ground(lead.blank.slot, lead, valueIn(lead))]);
    refusals.push(refusal);
  }
  return merged(refusals);
}

/** The members that one line adds are one claim. */
async function addAll(asker: Asker, leads: Lead[]): Promise<Findings> {
  const findings: Findings[] = [];
  const passed: Lead[] = [];
  for (const lead of leads) {
    const refusal = await refusalOf(asker, lead);
    if (refusal) findings.push(refusal);
    else passed.push(lead);
  }
  for (const first of passed.filter((lead, index) => lead.line !== passed[index - 1]?.line)) {
    findings.push(ground(first.blank.slot, first, passed.filter(({ line }) => line === first.line).map(valueIn)));
  }
  return merged(findings);
}

/** Code's checks come first, since they cost no model time. */
async function refusalOf(asker: Asker, lead: Lead): Promise<Findings | undefined> {
  const trial = ground({ ...lead.blank.slot }, lead, valueIn(lead));
  const [draft] = trial.drafts;
  if (!draft) return trial;
  const reason = draft.doubt?.reason ?? ((await confirms(asker, lead)) ? undefined : "The model did not confirm it.");
  return reason ? refused(pathOf(lead.blank.slot), valueIn(lead), reason, lead.line.text) : undefined;
}

function ground(slot: Slot, { blank, line, translated }: Lead, value: Json): Findings {
  const { drafts, rejected } = groundField(slot, { value: blank.wrap(value) }, line.evidence, smallVersion);
  // Code matched these to the line or its translation, which is the check that an inferred value needs.
  const matched = translated || blank.kind === "flag";
  return {
    rejected,
    drafts: drafts.map((draft) =>
      matched && draft.doubt?.reason === inferredReason ? { ...draft, doubt: undefined } : draft,
    ),
  };
}

function valueIn({ blank, line, value }: Lead): Json {
  if (blank.schema.format !== "date") return value;
  const [date, another] = line.evidence.dates;
  return date && !another ? date : value;
}

async function confirms(asker: Asker, { blank, line, value, cued, translated }: Lead): Promise<boolean> {
  // A statement that names the field needs no second opinion.
  if (cued && ((blank.kind !== "text" && blank.kind !== "option") || (!line.offered && !line.text.endsWith("?"))))
    return true;
  const claimed = blank.kind === "option" ? spoken(plainText(value)) : plainText(value);
  // The model judges English far better, so it is asked about the translation wherever that keeps the value.
  const english = await inEnglish(asker, line);
  const sentence = english && (translated || locate(claimed, english)) ? english : line.evidence.text;
  const described = line.offered ? undefined : selfDescription(sentence);
  const said = described && locate(claimed, described) ? described : sentence;
  const stated = locate(claimed, said);
  if (blank.kind === "option" && stated && isA.test(plain(said.slice(0, stated.start)))) return true;
  const at = said.length > longestLine ? Math.max(0, said.indexOf(claimed) - longestLine / 2) : 0;
  const text = oneLine(`${line.question.slice(-longestLine / 2)} ${said.slice(at, at + longestLine)}`).trim();
  return saysYes(
    asker,
    checkPrompt(text.toWellFormed(), `The writer's ${spoken(blank.key)} ${blank.list ? "includes" : "is"} ${claimed}.`),
  );
}
