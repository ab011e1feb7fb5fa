/** Replaces the one occurrence of `from` in a file under src/. */
export type Edit = [file: string, from: string, to: string];

/** A guard, and the test that must fail without it. */
export interface Proof {
  guard: string;
  /** A file under test/, and a title as it is written there. */
  test: [file: string, title: string];
  /** Part of the name of one case, for a test that has several. */
  example?: string;
  /** Several when one guard stands behind another, so that the fault shows only with both gone. */
  edits: Edit[];
  /** The error that the fault causes, where the test stops before an assertion can fail. */
  symptom?: RegExp;
  /** Default SQLite. */
  store?: "PostgreSQL";
}

export interface Fault {
  kind: string;
  proofs: Proof[];
}

export function withEdits(source: string, edits: Edit[]): string {
  return edits.reduce((text, [file, from, to]) => {
    const parts = text.split(from);
    if (parts.length !== 2) throw new Error(`src/${file} has ${parts.length - 1} of ${JSON.stringify(from)}, not one.`);
    return parts.join(to);
  }, source);
}

/** Matches the test's full name, as `eachStore` makes it. */
export function namePattern({ test: [, title], example = "", store }: Proof): string {
  const literal = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  return `on ${store ?? "SQLite"}[ >]+(?=.*${literal(example)})${literal(title).replace(/%[sij]/g, ".+")}$`;
}
