/**
 * The value of a variable that a suite cannot run without, for `describe.skipIf(!needs(…))`.
 * A missing one is announced with how to provide it, and fails the run under `.ci/run`.
 */
export function needs(variable, how) {
  const value = process.env[variable];
  if (value) return value;
  const notice = `Skipped: this needs ${variable}. ${how}`;
  if (process.env.INGAT_TEST_NO_SKIPS) throw new Error(notice);
  process.stderr.write(`${notice}\n`);
  return undefined;
}

export const needsModels = () => needs("INGAT_TEST_MODELS", "Set it to 1 to download and run the small local models.");

export const needsPostgres = () =>
  needs("INGAT_TEST_POSTGRES", "Set it to the URL of a PostgreSQL with pgvector, or run .ci/run.");
