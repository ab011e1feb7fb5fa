import { z } from "zod";
import { type BankConfig, bankConfigShape } from "../core/bank.ts";
import { toPage } from "../core/cursor.ts";
import { IngatError } from "../core/errors.ts";
import { authorize } from "../core/grant.ts";
import { newId } from "../core/ids.ts";
import { isJsonObject, type Json, type JsonObject, own } from "../core/json.ts";
import { formatTime } from "../core/time.ts";
import { changeBank, createBank } from "../engine/banks.ts";
import { forgetBank } from "../engine/retention/forget.ts";
import { allBanks } from "../store/banks.ts";
import { holdsData } from "../store/memory-bank/banks.ts";
import { type BankCall, type BankNotes, type Call, defaultLocation, notesOf, onBank } from "./call.ts";
import { googleConfig, nativeConfig } from "./format/config.ts";
import { configShape, type GoogleConfig } from "./format/config-shape.ts";
import { keptMessageShape } from "./format/content.ts";
import { FailedPrecondition } from "./format/errors.ts";
import { compileFilter } from "./format/filter.ts";
import { child } from "./format/path.ts";
import { fieldsOf, isEmpty, labelsShape, Mask, message, read } from "./format/shapes.ts";
import { finish, finished, type Operation } from "./operations.ts";
import { listShape, positionIn, sizeOf } from "./paging.ts";

/** `memoryBanks` has another name for one field of the configuration. */
const engineField = (name: string) => (name === "unstructuredMemoryConfigs" ? "customizationConfigs" : name);

const eitherConfigShape = z.preprocess((given) => {
  const fields = fieldsOf(given);
  if (!isJsonObject(fields)) return fields;
  return Object.fromEntries(Object.entries(fields).map(([name, field]) => [engineField(name), field]));
}, configShape);

const bankShape = message({
  displayName: z.string().max(1000).optional(),
  description: z.string().max(10_000).optional(),
  labels: labelsShape.optional(),
  encryptionSpec: keptMessageShape.optional(),
  contextSpec: message({ memoryBankConfig: eitherConfigShape.optional() }).optional(),
  managedSemanticMemoryConfig: eitherConfigShape.optional(),
}).transform(({ contextSpec, managedSemanticMemoryConfig, ...details }) => ({
  ...details,
  config: contextSpec?.memoryBankConfig ?? managedSemanticMemoryConfig ?? {},
}));

/** A bank that the library made goes by its name. */
const displayNameOf = ({ notes, row }: BankCall) => notes.displayName ?? (row.name === row.id ? undefined : row.name);

export function showBank(call: BankCall): object {
  const { name, row, notes } = call;
  const { description, labels, encryptionSpec } = notes;
  const memoryBankConfig = googleConfig(call.config, notes.config ?? {});
  const { customizationConfigs, ...rest } = memoryBankConfig;
  return {
    name,
    displayName: displayNameOf(call),
    description,
    labels,
    encryptionSpec,
    createTime: formatTime(row.createdAt),
    updateTime: formatTime(row.updatedAt),
    ...(call.path.collection === "memoryBanks"
      ? { managedSemanticMemoryConfig: { ...rest, unstructuredMemoryConfigs: customizationConfigs } }
      : { etag: row.configTag, contextSpec: { memoryBankConfig } }),
  };
}

export function getBank(call: BankCall): object {
  authorize(call.grant, { access: "read", bank: call.bank });
  return showBank(call);
}

export async function listBanks(call: Call): Promise<object> {
  const { engine, grant } = call;
  authorize(grant, { access: "read", bank: grant.bank });
  const request = read(listShape, call.query);
  const filter = compileFilter<BankCall>(request.filter, {
    displayName: { text: displayNameOf },
    labels: { map: ({ notes }) => notes.labels ?? {} },
    createTime: { time: ({ row }) => row.createdAt },
    updateTime: { time: ({ row }) => row.updatedAt },
  });
  const after = positionIn(request, z.string()) ?? "";
  const banks = (await allBanks(engine.store.db))
    .filter((row) => row.name > after && (grant.bank ?? row.name) === row.name)
    .map((row) => onBank(call, row));
  const page = toPage(banks.filter(filter.matches), sizeOf(request), showBank, ({ bank }) => bank);
  return { [call.path.collection]: page.items, nextPageToken: page.next };
}

export async function createMemoryBank(call: Call): Promise<Operation> {
  authorize(call.grant, { access: "admin" });
  const given = read(bankShape, call.body);
  const notes: BankNotes = { ...given, location: call.path.location };
  const config = nativeConfig(given.config, {}, bankConfigShape.parse({}));
  const id = newId();
  const annotations = { memoryBank: notes as JsonObject };
  const row = await createBank({ engine: call.engine, bank: id }, { id, config, annotations });
  if (!row) throw new IngatError("conflict", "The new bank's random id is taken. Repeat the call.");
  const made = onBank(call, row);
  return finish(made, { kind: "bank" }, {}, showBank(made));
}

export async function updateBank(call: BankCall): Promise<Operation> {
  const given = read(bankShape, call.body);
  const mask = new Mask(call.query);
  const row = await changeBank(call, (stored: BankConfig, row) => {
    const notes = notesOf(row);
    const shown = googleConfig(stored, notes.config ?? {});
    const config = mask.paths ? masked(shown, given.config, mask.paths) : overlaid(shown, given.config);
    const changed: BankNotes = { ...notes, config };
    for (const field of ["displayName", "description", "labels"] as const) {
      if (mask.paths ? mask.names(field) : !isEmpty(given[field])) Object.assign(changed, { [field]: given[field] });
    }
    return {
      config: nativeConfig(config, shown, stored),
      annotations: { ...row.annotations, memoryBank: changed as JsonObject },
    };
  });
  const updated = onBank(call, row);
  return finish(updated, { kind: "bank" }, {}, showBank(updated));
}

function overlaid(shown: GoogleConfig, given: GoogleConfig): GoogleConfig {
  return { ...shown, ...Object.fromEntries(Object.entries(given).filter(([, part]) => !isEmpty(part))) };
}

function masked(shown: GoogleConfig, given: GoogleConfig, paths: string[][]): GoogleConfig {
  let config = shown as Json | undefined;
  for (const [first, ...rest] of paths) {
    const inEngine = first === "contextSpec" && (rest.shift() ?? "memoryBankConfig") === "memoryBankConfig";
    if (inEngine || first === "managedSemanticMemoryConfig" || first === "*")
      config = copied(config, given as JsonObject, rest.slice(0, 4).map(engineField));
  }
  return read(configShape, JSON.parse(JSON.stringify(config)));
}

/** `target`, with what `source` has at the path. */
function copied(target: Json | undefined, source: Json | undefined, [step, ...rest]: string[]): Json | undefined {
  if (step === undefined || Array.isArray(target) || Array.isArray(source)) return source;
  const [into, from] = [target, source].map((value) => (isJsonObject(value) ? value : undefined));
  const value = copied(own(into, step), own(from, step), rest);
  return value === undefined && !into ? target : ({ ...into, [step]: value } as JsonObject);
}

export const deletionId = "deletion";

export function deletionName({ path }: Call): string {
  const bank = child(path.collection, path.ids[0] ?? "");
  return `${path.location ?? defaultLocation}/${bank}/operations/${deletionId}`;
}

const forceShape = message({ force: z.union([z.boolean(), z.stringbool()]).optional() });

export async function deleteBank(call: BankCall): Promise<Operation> {
  const { store, clock } = call.engine;
  const { force } = read(forceShape, { ...call.query, ...call.body });
  if (!force && (await holdsData(store.db, call.bank, clock.now())))
    throw new FailedPrecondition(
      "The bank still holds memories, events or sessions. Set `force` to erase them with it.",
    );
  await forgetBank(call);
  return finished(deletionName(call), "delete");
}
