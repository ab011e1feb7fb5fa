import { Notes } from "./notes.ts";
import { Owners } from "./owners.ts";
import { Pages } from "./pages.ts";
import type { Settings } from "./types.ts";

/** What the files of one import share while they are read once. */
export class Reading {
  readonly settings: Settings;
  /** The version of the exports that can be restored. */
  readonly exportVersion: number | undefined;
  readonly notes = new Notes();
  readonly pages = new Pages();
  readonly owners: Owners;
  /** The names of the members of a Slack workspace, by id. */
  readonly members: ReadonlyMap<string, string>;
  readonly #bearers = new Map<string, string>();

  constructor(settings: Settings, exportVersion?: number, members: ReadonlyMap<string, string> = new Map()) {
    this.settings = settings;
    this.exportVersion = exportVersion;
    this.members = members;
    this.owners = new Owners(settings);
  }

  /** Two people with one name stay two speakers. */
  speaker(name: string | undefined, id: string | undefined): string | undefined {
    if (!name || !id) return name || id;
    if (!this.#bearers.has(name)) this.#bearers.set(name, id);
    return this.#bearers.get(name) === id ? name : `${name} (${id})`;
  }

  summary(): string[] {
    return [...this.pages.notes(), ...this.notes.list()];
  }
}
