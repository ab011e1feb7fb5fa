import { defineCommand, defineSubcommand } from "../command.ts";
import { flag } from "../flags.ts";
import { showTime } from "../terminal-text.ts";

const collection = flag.text("name", "The collection (default: docs)");
const defaultCollection = "docs";

const add = defineSubcommand("Add or replace documents", {
  args: "<path...>",
  about:
    "A folder gives its Markdown, HTML, text, PDF and DOCX files, and lists the others. - gives standard input. A file's path is its id.",
  flags: {
    collection,
    id: flag.text("id", "The id of a single document, instead of its path"),
    format: flag.choice("format", ["text", "markdown", "html"], "Instead of going by the extension"),
    metadata: flag.json("Your own keys and values"),
    encoding: flag.text("name", "Instead of detecting it, such as windows-1251 or shift_jis"),
  },
  examples: ["ingat docs add handbook/ --collection handbook", "ingat docs add terms.pdf --id terms"],
  async run(call) {
    const { collection = defaultCollection } = call.flags;
    return (await import("../documents.ts")).addDocuments(call, collection, call.flags);
  },
});

const list = defineSubcommand("List documents", {
  flags: { collection: flag.text("name", "Only this collection") },
  examples: ["ingat docs list --collection handbook"],
  async run(call) {
    const { knowledge } = (await call.open({ ifMissing: "empty" })).memory;
    const only = call.flags.collection;
    const documents = [];
    for (const collection of only ? [only] : (await knowledge.collections()).map(({ name }) => name)) {
      let cursor: string | undefined;
      do {
        const page = await knowledge.list(collection, { limit: 1000, cursor });
        documents.push(...page.items.map((document) => ({ collection, ...document })));
        cursor = page.next;
      } while (cursor);
    }
    await call.out.result(
      documents,
      documents.map(({ collection, id, updatedAt, title }) => ({
        collection,
        id,
        updated: showTime(updatedAt),
        title,
      })),
    );
    if (documents.length === 0 && !call.out.json) call.out.note("There are no documents.");
  },
});

const remove = defineSubcommand("Erase documents", {
  args: "<id...>",
  flags: { collection },
  examples: ["ingat docs remove handbook/leave.md --collection handbook"],
  async run(call) {
    return (await import("../documents.ts")).removeDocuments(call, call.flags.collection ?? defaultCollection);
  },
});

export const command = defineCommand({
  about: "`search` and `context` read them when given --collections.",
  subcommands: { add, list, remove },
  examples: ["ingat docs add handbook/", 'ingat search "parental leave" --collections docs'],
});
