import { IngatError } from "../../core/errors.ts";
import { checkScope, type Scope } from "../../core/scope.ts";
import { type Fields, ownerKeys, plainName, Unsettled } from "./fields.ts";
import type { Settings } from "./types.ts";

/** Decides whose each row is. */
export class Owners {
  readonly #settings: Settings;
  #onlyUser: string | undefined;

  constructor(settings: Settings) {
    this.#settings = settings;
  }

  /** Takes the fields that make the scope. `around` is the conversation that a message is in. */
  scopeOf(fields: Fields, around: Fields | undefined, line: number): Scope {
    const { scope, scopeKeys } = this.#settings;
    const idOf = (key: string, keep = false) =>
      fields.name([plainName(key)], keep) ?? around?.name([plainName(key)], true);
    if (scope && !scopeKeys) {
      this.#refuseSecondUser(idOf("user_id", true), line);
      if (idOf("user_id", true) === scope.user_id) idOf("user_id");
      return scope;
    }
    const keys = scopeKeys ?? ownerKeys.filter((key) => idOf(key, true) !== undefined).slice(0, 1);
    const pairs = keys.map((key) => [key, idOf(key)]).filter(([, id]) => id !== undefined);
    if (pairs.length === 0 && !scope) throw new Ownerless(`The row has no ${(scopeKeys ?? ["user_id"]).join(" or ")}.`);
    return checkScope({ ...scope, ...Object.fromEntries(pairs) });
  }

  /** One user's rows can go to a scope of another name, but two people's must never be mixed. */
  #refuseSecondUser(user: string | undefined, line: number): void {
    this.#onlyUser ??= user;
    if (user === undefined || user === this.#onlyUser) return;
    throw new SecondUser(
      `Line ${line}: there are several users ("${this.#onlyUser}", "${user}"), and --scope would mix them. Leave it out, or add --scope-keys user_id, to give each their own.`,
    );
  }
}

export class SecondUser extends Unsettled {}

export class Ownerless extends IngatError {
  constructor(message: string) {
    super("invalid_input", `${message} Say whose it is with --scope, such as --scope user_id=ana.`);
  }
}
