// Takes each guard out of the code in turn, in memory only, and checks that its test then fails.
//   tsx scripts/guards/main.ts [part of a fault's or a guard's name]
import { fileURLToPath } from "node:url";
import { createVitest, type TestCase } from "vitest/node";
import { type Edit, namePattern, type Proof, withEdits } from "./proof.ts";
import { faults } from "./table.ts";

const root = fileURLToPath(new URL("../../", import.meta.url)).replaceAll("\\", "/");
const sourcePath = ([file]: Edit) => `${root}src/${file}`;
/** An edit that only breaks the code proves nothing. */
const crash = /ReferenceError|SyntaxError|is not defined|is not a function|is not iterable|Cannot read propert/;

const filter = process.argv.slice(2).join(" ").toLowerCase();
const chosen = faults
  .flatMap(({ kind, proofs }) => proofs.map((proof) => ({ ...proof, name: `${kind}: ${proof.guard}` })))
  .filter(({ name }) => name.toLowerCase().includes(filter));
if (chosen.length === 0) throw new Error(`No fault or guard has "${filter}" in its name.`);

let active: Edit[] = [];
const takeOut = {
  name: "take-guards-out",
  enforce: "pre",
  transform(source: string, id: string) {
    const edits = active.filter((edit) => sourcePath(edit) === id);
    return edits.length > 0 ? withEdits(source, edits) : undefined;
  },
} as const;
const vitest = await createVitest(
  "test",
  { root, watch: false, reporters: [{}], silent: true },
  { plugins: [takeOut] },
);

/** Runs the tests of these proofs with `edits` in place. `broken` holds the errors from outside any test. */
async function run(proofs: Proof[], edits: Edit[]): Promise<{ tests: TestCase[]; broken: string[] }> {
  for (const edit of [...active, ...edits]) vitest.invalidateFile(sourcePath(edit));
  active = edits;
  vitest.setGlobalTestNamePattern(new RegExp(proofs.map(namePattern).join("|")));
  const files = [...new Set(proofs.map(({ test: [file] }) => `${root}test/${file}`))];
  const result = await vitest.runTestSpecifications(
    files.map((file) => vitest.getRootProject().createSpecification(file)),
  );
  const modules = result.testModules.filter(({ moduleId }) => files.includes(moduleId));
  return {
    tests: modules.flatMap((module) => [...module.children.allTests()]),
    broken: modules.flatMap((module) => module.errors().map(({ message }) => message)),
  };
}

type Verdict = [outcome: "proved" | "skipped" | "SURVIVED" | "BROKEN", detail: string];

async function judge(proof: Proof, untouched: Map<string, string>): Promise<Verdict> {
  if (proof.store && !process.env.INGAT_TEST_POSTGRES) return ["skipped", "It needs INGAT_TEST_POSTGRES."];
  const pattern = new RegExp(namePattern(proof));
  const before = [...untouched].filter(([name]) => pattern.test(name));
  if (before.length === 0 || before.some(([, state]) => state !== "passed"))
    return ["BROKEN", "Its test does not pass with the guard in place."];

  const { tests, broken } = await run([proof], proof.edits);
  if (broken[0]) return ["BROKEN", broken[0]];
  const errors = tests.flatMap((test) => test.result().errors?.slice(0, 1) ?? []);
  if (!errors[0]) return ["SURVIVED", `"${proof.test[1]}" still passes.`];
  const expected = proof.symptom ?? /^AssertionError|instead of rejecting/;
  const wrong = errors.find(
    ({ name, message, diff }) => crash.test(`${name} ${message} ${diff}`) || !expected.test(`${name}: ${message}`),
  );
  return wrong ? ["BROKEN", `${wrong.name}: ${wrong.message}`] : ["proved", errors[0].message];
}

try {
  await vitest.standalone();
  const { tests } = await run(chosen, []);
  const untouched = new Map(tests.map((test) => [test.fullName, test.result().state]));
  const outcomes = [];
  for (const proof of chosen) {
    const [outcome, detail] = await judge(proof, untouched);
    outcomes.push(outcome);
    console.log(`${outcome.padEnd(9)}${proof.name}\n         ${detail.split("\n")[0]?.slice(0, 160)}`);
  }
  const proved = outcomes.filter((outcome) => outcome === "proved").length;
  console.log(`\n${proved} of ${chosen.length} guards are proved.`);
  const excused = process.env.INGAT_TEST_NO_SKIPS ? ["proved"] : ["proved", "skipped"];
  // Vitest has set it for the tests that were meant to fail.
  process.exitCode = outcomes.every((outcome) => excused.includes(outcome)) ? 0 : 1;
} finally {
  await vitest.close();
}
