import { z } from "zod";
import { isJsonObject, type Json, type JsonObject } from "../../core/json.ts";
import type { SourceEvent } from "../../core/proposal.ts";
import { type Asker, ask } from "../ask.ts";
import { type Findings, merged, refused } from "../ground/findings.ts";
import type { FieldState } from "../ground/profile.ts";
import { type Excerpt, textOf } from "../ground/quotes.ts";
import type { LearnInput } from "../input.ts";
import { backs, contentWords, isSmallTalk, languageOf, sentences } from "../language/words.ts";
import type { Learner, Outline, Point } from "../learner.ts";
import { isCall, type Passage } from "../passages.ts";
import { pointsPrompt, smallVersion } from "../prompts/small.ts";
import { badReply, listIn, readReply } from "../reply.ts";
import { oneLine, smallWindow, transcript } from "./lines.ts";
import { fillProfile } from "./profile.ts";
import { judgeByRule, readStatements } from "./statements.ts";

/** Many narrow questions, with code doing whatever it can. */
export const smallLearner: Learner = {
  versions: { summary: smallVersion, procedure: smallVersion },
  window: smallWindow,
  comparesTasks: false,
  extract,
  judge: async (_, questions) => questions.map(judgeByRule),
  findPoints,
  choosePoints,
  outline: async (_, passages) => listCalls(passages),
};

async function extract(input: LearnInput, passages: Passage[], fields: FieldState[]): Promise<Findings> {
  const speakers = new Set(passages.flatMap(({ event }) => (event.role === "user" ? (event.speaker ?? []) : [])));
  const findings: Findings[] = [];
  // Among several speakers it cannot tell whose profile it is.
  for (const { schema } of speakers.size > 1 ? [] : input.profiles) {
    const own = fields.filter(({ profile }) => profile === schema.id);
    findings.push(await fillProfile(input, passages, own));
  }
  return merged([...findings, await readStatements(input, passages)]);
}

/**
 * A small model's point can be false and still use only words that were said: "set the alarm", where setting it
 * failed. So a point only chooses the sentence that holds half of its words, and that sentence is kept as said.
 */
async function findPoints(asker: Asker, window: Passage[]) {
  const reply = readReply(await ask(asker, pointsPrompt(transcript(window)), 400), ["points"]);
  const points = z.array(z.string().trim()).safeParse(listIn(reply, "points")).data;
  if (!points) throw badReply("has a point that is not text");
  const lines = window
    .flatMap((passage) => sentences(passage.text).map((span): Excerpt => ({ ...span, passage })))
    .filter((line) => !isSmallTalk(textOf(line)))
    .map((line) => ({ line, words: contentWords(textOf(line)) }));

  const choices = points.map((point) => {
    const { reporting } = languageOf(point);
    const wanted = contentWords(point).filter(({ form }) => form !== "assistant" && !reporting.has(form));
    // Of two sentences that fit alike, the later is likelier to hold still.
    const [best] = lines
      .map(({ line, words }, place) => ({
        place,
        line,
        held: wanted.filter((word) => words.some((said) => backs(said, word))).length,
      }))
      .reverse()
      .sort((a, b) => b.held - a.held);
    if (!best?.held || best.held * 2 < wanted.length) return { point, place: -1 };
    const [text = ""] = transcript([{ ...best.line.passage, text: textOf(best.line) }]);
    return { point, chosen: { text, excerpts: [best.line] }, place: best.place };
  });
  // In the order said, so that a correction follows what it corrects.
  choices.sort((a, b) => a.place - b.place);
  return {
    points: choices.flatMap(({ chosen }) => chosen ?? []),
    rejected: choices.flatMap(({ point, chosen }) =>
      chosen ? [] : refused("summary", point, "No one sentence says it.").rejected,
    ),
  };
}

/** A small model's choice is no better than the points that name the most things. */
async function choosePoints(_: Asker, points: Point[], most: number): Promise<Point[]> {
  const weight = ({ text }: Point) => contentWords(text).reduce((sum, { exact }) => sum + (exact ? 3 : 1), 0);
  const heaviest = points.toReversed().sort((a, b) => weight(b) - weight(a));
  return points.filter((point) => heaviest.indexOf(point) < most);
}

/** A small model copies payloads and drops steps, so code lists the calls that did not fail, under the user's request. */
function listCalls(passages: Passage[]): Outline {
  const steps = passages
    .flatMap((call, index) =>
      isCall(call) && !failed(passages[index + 1]?.event) ? [{ text: stepOf(call), call }] : [],
    )
    .filter((step, index, all) => step.text !== all[index - 1]?.text);
  const request = passages
    .filter(({ event }) => event.role === "user")
    .flatMap(({ text }) => sentences(text).map(({ start, end }) => oneLine(text.slice(start, end))))
    .find((sentence) => !isSmallTalk(sentence));
  const when = request ?? steps.at(-1)?.text;
  return {
    title: when === undefined ? undefined : { name: when.slice(0, 200).toWellFormed(), when },
    steps,
    rejected: [],
  };
}

const asObject = (value: Json | undefined): JsonObject => (isJsonObject(value) ? value : {});

function failed(result: SourceEvent | undefined): boolean {
  const { error, isError, is_error } = asObject(result?.payload);
  return result?.type === "error" || (result?.role === "tool" && Boolean(error || isError || is_error));
}

/** The tool and the names of its arguments. Their values belong to this case alone. */
function stepOf({ event, text }: Passage): string {
  const payload = asObject(event.payload);
  const call = { ...payload, ...asObject(payload.function) };
  const tool = call.name ?? call.toolName ?? call.tool;
  if (typeof tool !== "string") return oneLine(text);
  const names = Object.keys(asObject(call.arguments ?? call.args ?? call.input));
  return oneLine(names.length > 0 ? `${tool}(${names.join(", ")})` : tool)
    .slice(0, 1000)
    .toWellFormed();
}
