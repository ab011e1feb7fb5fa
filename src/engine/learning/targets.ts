import { type Claim, listMembers, type Place, partsOf, sameValue } from "../../core/claim.ts";
import { newId } from "../../core/ids.ts";
import type { LearningJob } from "../../core/jobs.ts";
import { type Json, sameJson } from "../../core/json.ts";
import { entityFields } from "../../core/kinds.ts";
import { unique } from "../../core/lists.ts";
import { selfEntity } from "../../core/memory.ts";
import type { Proposal, Target } from "../../core/proposal.ts";
import { comparable, storable } from "../../core/text.ts";
import { memoriesWhere, memoryById } from "../../store/memories.ts";
import type { MemoryRecord } from "../../store/tables.ts";
import { Directory } from "../kinds/entity-directory.ts";
import { Superseded } from "../queue/job-run.ts";
import { isStored, type Subject, subjectAt, UnfitClaim } from "../write/claims.ts";
import { textHash } from "../write/fold.ts";
import type { ScopeWrite } from "../write/scope.ts";
import { summaryAddress } from "../write/sessions.ts";

/** The version of each memory that the model was shown, by id. */
export type Versions = Map<string, number>;

/** Whether the job is allowed to change this fact. */
export function mayChange(fact: MemoryRecord, { metadataMerge, metadata = {} }: LearningJob): boolean {
  return metadataMerge !== "exact" || sameJson(fact.metadata, metadata);
}

/** One claim to make: a proposal about an entity also claims its name and type. */
export interface Placed {
  subject: Subject;
  statement: Omit<Claim, keyof Place>;
  /** The field holds a value that its schema has since come to refuse. */
  unfit?: boolean;
}

/** "Maine" is no member of "Portland, Maine". */
function refusePartRemoved(subject: Subject, fragment: string): void {
  const value = isStored(subject) ? subject.value : null;
  if (value !== null && listMembers(value).length > 1 && !sameValue(value, fragment))
    throw new UnfitClaim("The field is no list, so a part of its value cannot be removed.");
}

/** Finds the memory that each proposal is about, always inside the scope being written. */
export class Targets {
  readonly #write: ScopeWrite;
  readonly #options: LearningJob;
  readonly #shown: Versions;
  /** Where this batch's facts went, by their text. */
  readonly #factIds = new Map<string, string>();

  constructor(write: ScopeWrite, options: LearningJob, shown: Versions) {
    this.#write = write;
    this.#options = options;
    this.#shown = shown;
  }

  /** Yields one at a time, since each claim must be stored before the next is placed. */
  async *place(proposal: Proposal, quotedTurns: string[]): AsyncGenerator<Placed> {
    const { target, op, fragment, restates, forget, standing } = proposal;
    // A model that leaves a fact unmarked does not undo the caller's mark.
    const statement = {
      op,
      fragment,
      restates,
      forgets: forget,
      ...partsOf({ ...proposal, standing: standing || null }),
    };
    switch (target.kind) {
      case "profile": {
        const field = this.#write.bank.profiles.get(target.schema)?.fields.get(target.field);
        if (field?.readOnly) throw new UnfitClaim("Only the caller writes this field.");
        const subject = await subjectAt(this.#write, { kind: "profile", subject: target.schema, field: target.field });
        const unfit = isStored(subject) && subject.value !== null && field?.fault(subject.value) !== undefined;
        const oneValue = typeof fragment === "string" && field?.isList === false;
        if (oneValue && op === "remove") refusePartRemoved(subject, fragment);
        // Nothing can be added to a value that is no list or no longer fits, so the claim replaces it.
        yield {
          subject,
          statement: (unfit || oneValue) && op === "add" ? { ...statement, op: "set" } : statement,
          unfit,
        };
        return;
      }
      case "summary": {
        const address = summaryAddress(target.session, target.rolling ? "rolling" : "final");
        yield { subject: await subjectAt(this.#write, address), statement };
        return;
      }
      case "procedure":
        yield {
          subject: target.id === undefined ? { kind: "procedure" } : await this.#byId("procedure", target.id),
          statement,
        };
        return;
      case "fact":
        yield { subject: await this.#fact(target, fragment), statement };
        return;
      default:
        yield* this.#entity(target, statement, quotedTurns);
    }
  }

  landed({ fragment }: Placed["statement"], memory: MemoryRecord): void {
    if (memory.kind === "fact" && typeof fragment === "string") this.#factIds.set(comparable(fragment), memory.id);
  }

  async #byId(kind: MemoryRecord["kind"], id: string): Promise<MemoryRecord> {
    const memory = await memoryById(this.#write, id);
    if (memory?.kind === kind) return memory;
    // It expired while the model was reading it, and what was to replace it is still news.
    if (this.#shown.has(id)) throw new Superseded();
    throw new UnfitClaim(`The scope has no such ${kind}.`);
  }

  async #fact(target: Extract<Target, { kind: "fact" }>, fragment: Json | undefined): Promise<Subject> {
    const id = target.id ?? (target.follows === undefined ? undefined : this.#factIds.get(comparable(target.follows)));
    if (id !== undefined) return this.#byId("fact", id);
    if (typeof fragment !== "string") throw new UnfitClaim("It retires a fact that was never stored.");
    const equal =
      this.#options.consolidate === false ? [] : await memoriesWhere(this.#write, { textHash: textHash(fragment) });
    return equal.find((fact) => mayChange(fact, this.#options)) ?? { kind: "fact" };
  }

  async *#entity(
    target: Extract<Target, { kind: "entity" | "alias" }>,
    statement: Placed["statement"],
    quotedTurns: string[],
  ): AsyncGenerator<Placed> {
    const attribute = target.kind === "entity" ? storable(target.attribute) : undefined;
    if (attribute?.startsWith("@") || attribute === "" || (attribute?.length ?? 0) > 200)
      throw new UnfitClaim("That is not an attribute's name.");
    const directory = await Directory.read(this.#write);
    // A model may answer with another of the entity's names. Claiming that one would keep it past its own turn's erasure.
    const name = target.name === null ? null : directory.asSaid(target.name, quotedTurns);
    const known = name === null ? selfEntity : directory.named(name);
    const alias = target.kind === "alias" ? String(statement.fragment) : undefined;
    const bearer = alias === undefined ? undefined : directory.named(alias);
    if (known && bearer && directory.root(known) !== directory.root(bearer))
      throw new UnfitClaim("Another entity bears that name. Only the caller merges entities.");
    const subject = known ?? bearer ?? newId();
    const at = (field: string) => subjectAt(this.#write, { kind: "entity", subject, field });

    if (name !== null) {
      const fragment = unique([name, alias ?? name]);
      yield { subject: await at(entityFields.names), statement: { op: "add", fragment } };
    }
    if (target.type && target.type !== "other" && subject !== selfEntity) {
      yield { subject: await at(entityFields.type), statement: { op: "set", fragment: target.type } };
    }
    if (attribute !== undefined) yield { subject: await at(attribute), statement };
  }
}
