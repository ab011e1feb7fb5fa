import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { catalog } from "../../src/cli/catalog.ts";
import { modelFlags, spelling, storeFlags, variableOf } from "../../src/cli/flags.ts";
import { run, workspace } from "./support.ts";

const page = fileURLToPath(new URL("../../docs/cli.md", import.meta.url));
const heading = "## Reference\n";

async function allCommands() {
  const commands = [];
  for (const [name, [summary, load]] of Object.values(catalog).flatMap(Object.entries)) {
    const { command } = await load();
    commands.push({ ...command, name, summary });
    for (const [verb, each] of Object.entries(command.subcommands ?? {}))
      commands.push({ ...each, name: `${name} ${verb}` });
  }
  return commands;
}

function flagTable(flags = {}) {
  const rows = Object.entries(flags).map(([name, flag]) => {
    const usage = `--${spelling(name)}${flag.value ? ` <${flag.value}>` : ""}`;
    return `| \`${usage.replaceAll("|", "\\|")}\` | \`${variableOf(name, flag)}\` | ${flag.about} |`;
  });
  return rows.length > 0 && ["| Flag | Variable | Meaning |", "|---|---|---|", ...rows].join("\n");
}

function section({ name, args, summary, about, flags, examples }) {
  const title = `### \`${["ingat", name, args].filter(Boolean).join(" ")}\``;
  return [
    title,
    [`${summary}.`, about].filter(Boolean).join(" "),
    flagTable(flags),
    `\`\`\`sh\n${examples.join("\n")}\n\`\`\``,
  ];
}

test("the manual's reference is the program's own (run with -u to write it again)", async () => {
  const commands = (await allCommands()).filter((command) => command.run || !command.subcommands);
  const blocks = [
    heading.trim(),
    "### Every command",
    flagTable({ ...storeFlags, ...modelFlags }),
    ...commands.flatMap(section),
  ];
  const [guide] = readFileSync(page, "utf8").split(heading);
  await expect(`${guide}${blocks.filter(Boolean).join("\n\n")}\n`).toMatchFileSnapshot(page);
});

test("each command's help has examples, whose flags exist", async () => {
  const commands = await allCommands();
  for (const { name, examples } of commands) {
    expect(await run([...name.split(" "), "--help"])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining(examples[0]),
    });
    for (const [, line] of examples.join("\n").matchAll(/ingat ([^|\n]*)/g)) {
      const { flags } = commands.findLast((command) => `${line} `.startsWith(`${command.name} `));
      const known = Object.keys({ ...storeFlags, ...modelFlags, ...flags }).map((flag) => `--${spelling(flag)}`);
      expect(known).toEqual(expect.arrayContaining(line.match(/--[a-z-]+/g) ?? []));
    }
  }
});

test("the manual's config file works", async () => {
  const { json, file } = workspace();
  const [, sample] = /```json\n(.*?)```/s.exec(readFileSync(page, "utf8"));
  const { profiles, retention } = await json(["configure", "--config", file("ingat.json", sample)]);
  expect([Object.keys(profiles), retention]).toEqual([["user-profile"], JSON.parse(sample).retention]);
});
