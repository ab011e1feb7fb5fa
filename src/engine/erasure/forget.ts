import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { deleteBank } from "../../store/banks.ts";
import { eventKeys, eventsById, eventsByPk } from "../../store/events.ts";
import { memoriesWhere, memoryById } from "../../store/memories.ts";
import { quotesOf, revisionsOf } from "../../store/revisions.ts";
import { lockScope, scopePksOfBank, scopesContaining } from "../../store/scopes.ts";
import { allSessions, findSession } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRow, ScopeRow } from "../../store/tables.ts";
import { itemPksUnder } from "../../store/values/items.ts";
import { requireBank } from "../banks.ts";
import type { BankRef, ScopeRef } from "../engine.ts";
import { Directory } from "../entities/directory.ts";
import { entityRows } from "../entities/read.ts";
import { dropOutsideCollections } from "../knowledge/collections.ts";
import { removeDocuments } from "../knowledge/documents.ts";
import { erase, purge, type Receipt } from "./erase.ts";
import { Needle } from "./needle.ts";
import type { Selection } from "./plan.ts";
import { documentsHolding, selectText } from "./text.ts";

/** Exactly one of these. What is already gone is no error, so that a call can be repeated. */
export interface ForgetTarget {
  events?: string[];
  session?: string;
  memories?: string[];
  entity?: string;
  text?: string;
  all?: true;
}

export async function forget(ref: ScopeRef, target: ForgetTarget, dryRun?: boolean): Promise<Receipt> {
  await requireBank(ref);
  const selectInScope = async (tx: Db) => {
    const scope = await lockScope(tx, { bank: ref.bank, key: scopeKey(ref.scope) });
    return scope ? [await select(tx, scope, target)] : [];
  };
  return erase(ref.engine, selectInScope, dryRun);
}

/** Erases every scope that has these pairs. */
export async function forgetScopes(ref: BankRef, containing: Scope, dryRun?: boolean): Promise<Receipt> {
  await requireBank(ref);
  const selectScopes = async (tx: Db) => {
    const selections = [];
    // Locking in one order keeps two erasures from deadlocking on PostgreSQL.
    for (const pk of pksOf(await scopesContaining(tx, ref.bank, containing)).sort((a, b) => a - b)) {
      const scope = await lockScope(tx, { pk });
      if (scope) selections.push(await select(tx, scope, { all: true }));
    }
    return selections;
  };
  return erase(ref.engine, selectScopes, dryRun);
}

/** Erases a text from every scope that has these pairs or, with none, from the whole bank and its documents. */
export async function forgetText(ref: BankRef, text: string, containing?: Scope, dryRun?: boolean): Promise<Receipt> {
  await requireBank(ref);
  const { db } = ref.engine.store;
  // Reading every row is slow, so each scope has a transaction of its own.
  const selects = pksOf(await scopesContaining(db, ref.bank, containing ?? {})).map((pk) => async (tx: Db) => {
    const scope = await lockScope(tx, { pk });
    return scope ? [await select(tx, scope, { text })] : [];
  });
  const receipt = await erase(ref.engine, selects, dryRun);
  if (containing) return receipt;
  const documents = await documentsHolding(db, ref.bank, new Needle(text));
  for (const [collection, held] of groupBy(dryRun ? [] : documents, (document) => document.collection)) {
    await removeDocuments(
      ref,
      collection,
      held.map(({ id }) => id),
    );
  }
  return { ...receipt, documents };
}

/** Erases a bank: its configuration and everything under it. */
export async function forgetBank({ engine, bank }: BankRef): Promise<void> {
  const scopePks = await scopePksOfBank(engine.store.db, bank);
  await dropOutsideCollections({ engine, bank });
  await deleteBank(engine.store.db, bank);
  engine.banks.delete(bank);
  await purge(engine, scopePks);
}

async function select(
  tx: Db,
  scope: ScopeRow,
  { events, session, memories, entity, text, all }: ForgetTarget,
): Promise<Selection> {
  if (all)
    return {
      scope,
      whole: true,
      events: await eventKeys(tx, scope.pk),
      memories: await memoriesWhere(tx, scope.pk, {}),
      sessions: (await allSessions(tx, scope.pk)).map(({ id }) => id),
      values: await itemPksUnder(tx, { scopePk: scope.pk, prefix: [], now: Number.MIN_SAFE_INTEGER }),
    };
  if (text !== undefined) return selectText(tx, scope, new Needle(text));
  if (session !== undefined) {
    return {
      scope,
      events: await eventKeys(tx, scope.pk, session),
      memories: await memoriesWhere(tx, scope.pk, { kind: "summary", subject: session }),
      sessions: (await findSession(tx, scope.pk, session)) ? [session] : [],
    };
  }
  if (entity !== undefined) {
    const directory = await Directory.read(tx, scope.pk);
    const id = directory.has(entity) ? entity : directory.named(entity);
    return withSources(
      tx,
      scope,
      id === undefined ? [] : await entityRows(tx, scope.pk, directory.members(directory.root(id))),
    );
  }
  if (memories) {
    const rows = [];
    for (const id of memories) rows.push(await memoryById(tx, scope.bank, id));
    return withSources(
      tx,
      scope,
      rows.filter((row): row is MemoryRow => row?.scope_pk === scope.pk),
    );
  }
  return { scope, events: await eventsById(tx, scope.pk, unique(events ?? [])) };
}

async function withSources(tx: Db, scope: ScopeRow, memories: MemoryRow[]): Promise<Selection> {
  const quotes = await quotesOf(tx, pksOf(await revisionsOf(tx, pksOf(memories))));
  return { scope, memories, events: await eventsByPk(tx, unique(quotes.map((quote) => quote.event_pk))) };
}
