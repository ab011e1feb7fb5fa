import { defineCommand } from "../command.ts";
import { flag } from "../flags.ts";
import { openForRecall, readQuery, recallFlags } from "../recall.ts";

export const command = defineCommand({
  args: "[query...]",
  about: "With no query, it holds what always applies and recent turns. A query of - is read from standard input.",
  flags: {
    ...recallFlags,
    maxTokens: flag.count("The budget (default: 1000)"),
    recent: flag.count("How many of the latest turns to show (default: 5)"),
    limit: flag.count("The most relevant items to show (default: as many as fit)"),
    excludeSession: flag.text("id", "Leave out this session's turns"),
    part: flag.choice(
      "part",
      ["standing", "recalled"],
      "Print only the part for the system prompt, or for the newest message",
    ),
  },
  examples: [
    'ingat context "Book me a table nearby" --scope user_id=ana --max-tokens 400',
    "ingat context --scope repo=shop --also-read user_id=ana",
    "ingat context --messages --part recalled --scope user_id=ana < last-messages.json",
  ],
  async run(call) {
    const { collections, since, maxTokens, recent, limit, excludeSession } = call.flags;
    const query = (call.flags.messages || call.args.join("").trim()) && (await readQuery(call));
    const options = {
      collections,
      since,
      maxTokens,
      recent,
      limit,
      excludeSession,
      signal: call.signal,
    };
    const scope = call.scope();
    // With no query there is nothing to embed.
    const scoped = query
      ? await openForRecall(call)
      : (await call.open({ ifMissing: "empty" })).memory.scope(scope, { alsoRead: call.flags.alsoRead });
    const context = await scoped.context(query, options);
    await call.out.result(context, context[call.flags.part ?? "text"]);
  },
});
