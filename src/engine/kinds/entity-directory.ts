import { IngatError } from "../../core/errors.ts";
import type { Json } from "../../core/json.ts";
import { entityFields } from "../../core/kinds.ts";
import { unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import { comparable, foldAccents } from "../../core/text.ts";
import { memoriesWhere } from "../../store/memories.ts";
import type { ScopeView } from "../../store/view.ts";

/** Two names are the same name when this is equal. */
export const nameKey = (name: string) => foldAccents(comparable(name));
const unspacedScript =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;

function continuesWord(character: string): boolean {
  return /[\p{L}\p{N}]/u.test(character) && !unspacedScript.test(character);
}

function mentions(text: string, name: string): boolean {
  for (let at = name ? text.indexOf(name) : -1; at !== -1; at = text.indexOf(name, at + 1)) {
    if (!continuesWord(text.charAt(at - 1)) && !continuesWord(text.charAt(at + name.length))) return true;
  }
  return false;
}

/** A scope's entities by name, and which are merged into which. */
export class Directory {
  readonly #names: Map<string, string[]>;
  readonly #mergedInto: Map<string, string>;
  #byName: Map<string, string> | undefined;

  private constructor(names: Map<string, string[]>, mergedInto: Map<string, string>) {
    this.#names = names;
    this.#mergedInto = mergedInto;
  }

  static async read(view: ScopeView): Promise<Directory> {
    const values = async <T extends Json>(field: string) => {
      const memories = (await memoriesWhere(view, { field })).filter(
        (each) => each.kind === "entity" && each.value !== null,
      );
      return new Map(memories.map(({ subject, value }) => [subject ?? "", value as T]));
    };
    return new Directory(await values(entityFields.names), await values(entityFields.mergedInto));
  }

  has(id: string): boolean {
    return id === selfEntity || this.#names.has(id);
  }

  namesOf(id: string): string[] {
    return this.#names.get(id) ?? [];
  }

  /** The very entity that bears the name, merged or not, so that undoing a merge parts their claims again. */
  named(name: string): string | undefined {
    // Reversed, so that the oldest bearer of a name keeps it.
    this.#byName ??= new Map(
      [...this.#names].reverse().flatMap(([id, names]) => names.map((known) => [nameKey(known), id] as const)),
    );
    return this.#byName.get(nameKey(name));
  }

  /** The entity that a caller means. The user goes by the name that lists show, unless another entity has it. */
  find(idOrName: string): string | undefined {
    if (this.has(idOrName)) return idOrName;
    return this.named(idOrName) ?? (/^(the )?user$/.test(nameKey(idOrName)) ? selfEntity : undefined);
  }

  namedIn(text: string): string[] {
    const folded = nameKey(text);
    return unique(
      [...this.#names]
        .filter(([, names]) => names.some((name) => mentions(folded, nameKey(name))))
        .map(([id]) => this.root(id)),
    );
  }

  /** The name by which these texts call the bearer of `name`: itself, unless they use only another. */
  asSaid(name: string, texts: string[]): string {
    const id = this.named(name);
    if (id === undefined) return name;
    const folded = nameKey(texts.join("\n"));
    const names = [name, ...this.members(this.root(id)).flatMap((member) => this.namesOf(member))];
    return names.find((known) => mentions(folded, nameKey(known))) ?? name;
  }

  root(id: string): string {
    const into = this.#mergedInto.get(id);
    return into !== undefined && this.has(into) ? this.root(into) : id;
  }

  /** The entities that are not merged into another: the user, then oldest first. */
  roots(after?: string): string[] {
    const ids = unique([selfEntity, ...this.#names.keys()]);
    return ids
      .slice(after === undefined ? 0 : ids.indexOf(this.require(after)) + 1)
      .filter((id) => this.root(id) === id);
  }

  members(root: string): string[] {
    return [root, ...[...this.#mergedInto.keys()].filter((id) => id !== root && this.root(id) === root)];
  }

  require(id: string): string {
    if (!this.has(id)) throw new IngatError("not_found", `There is no entity "${id}" in this scope.`);
    return id;
  }
}

export function resolveEntity(directory: Directory, idOrName: string): string {
  return directory.require(directory.find(idOrName) ?? idOrName);
}
