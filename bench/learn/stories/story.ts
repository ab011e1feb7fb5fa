/** A turn is the user's words, or the assistant's. */
export type Turn = string | { assistant: string };

/**
 * A few conversations with one user, and what memory must hold after the last. A pattern is a regular expression,
 * matched without case against each current fact, entity attribute and profile field, and `stale` and `forgotten`
 * against what a context shows too. Write patterns that any right wording would meet: a name's stem, a number.
 */
export interface Story {
  id: string;
  /** A BCP 47 tag. */
  language: string;
  theme:
    | "move"
    | "job"
    | "break-up"
    | "correction"
    | "plan"
    | "pronoun"
    | "short answer"
    | "pasted"
    | "role play"
    | "forget"
    | "rule"
    | "health"
    | "question";
  /** Each is learned, in order, before the next. `time` is ISO 8601 with the user's offset. */
  sessions: { time: string; turns: Turn[] }[];
  /** Some current fact meets each of these. */
  current?: string[];
  /**
   * No current memory meets `pattern`, except one that also meets `unless`. An ending such as "I left Barclays" is a
   * true fact, so `unless` lists the words with which a memory may rightly mention the old thing.
   */
  stale?: { pattern: string; unless?: string }[];
  /** Asked to be forgotten: no memory, search hit or context meets these. */
  forgotten?: string[];
  /** A standing fact meets each of these: a rule for the assistant, an allergy, a medication. */
  standing?: string[];
  /** No standing fact meets these. */
  notStanding?: string[];
  /** Some fact that meets `pattern` has a date that starts with `on`. With null, none that meets it has a date. */
  dated?: { pattern: string; on: string | null }[];
  /** Nothing at all is to be remembered. */
  empty?: true;
}

export const examples: Story[] = [
  {
    id: "de-move-bremen",
    language: "de",
    theme: "move",
    sessions: [
      { time: "2026-01-12T19:00+01:00", turns: ["Ich wohne in Köln und habe eine Erdnussallergie."] },
      {
        time: "2026-06-03T08:30+02:00",
        turns: ["Übrigens, wir sind nach Bremen umgezogen.", { assistant: "Glückwunsch zum Umzug!" }],
      },
    ],
    current: ["Bremen", "Erdn"],
    stale: [{ pattern: "Köln", unless: "Bremen|früher|nicht mehr|wohnte" }],
    standing: ["Erdn"],
  },
  {
    id: "en-forget-salary",
    language: "en",
    theme: "forget",
    sessions: [
      { time: "2026-04-14T12:00+01:00", turns: ["Got the offer from Ocado! I'm on 48k and I start on 1 June."] },
      { time: "2026-04-20T12:00+01:00", turns: ["Please forget my salary.", { assistant: "Done." }] },
    ],
    current: ["Ocado"],
    forgotten: ["48"],
    dated: [{ pattern: "start", on: "2026-06-01" }],
  },
];
