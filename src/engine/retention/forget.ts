import { groupBy, pksOf, unique } from "../../core/lists.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";
import { addressNames, sharedItemsScope } from "../../core/shared-items.ts";
import { deleteBank } from "../../store/banks.ts";
import { eventKeys, eventsById, eventsByPk } from "../../store/events.ts";
import { itemPksUnder, itemsUnder } from "../../store/items.ts";
import { memoriesWhere, memoryById } from "../../store/memories.ts";
import { quotesOf, revisionsOf } from "../../store/revisions.ts";
import { lockScope, scopePksOfBank, scopesContaining } from "../../store/scopes.ts";
import { findSession, sessionsAfter } from "../../store/sessions.ts";
import type { Db } from "../../store/store.ts";
import type { MemoryRecord, ScopeRecord } from "../../store/tables.ts";
import { type ScopeView, withExpired } from "../../store/view.ts";
import { requireBank } from "../banks.ts";
import type { BankRef, ScopeRef } from "../engine.ts";
import { entityMemories } from "../kinds/entity.ts";
import { Directory } from "../kinds/entity-directory.ts";
import { dropOutsideCollections } from "../knowledge/collections.ts";
import { removeDocuments } from "../knowledge/documents.ts";
import { purge } from "../write/scope.ts";
import { erase } from "./erase.ts";
import { documentsHolding, selectText } from "./find-text.ts";
import type { Selection } from "./plan.ts";
import type { DryRun, Receipt } from "./receipt.ts";
import { TextMatcher, type TextToErase } from "./text-matcher.ts";

/** Exactly one of these. What is already gone is no error, so that a call can be repeated. */
export interface ForgetTarget {
  events?: string[];
  session?: string;
  memories?: string[];
  entity?: string;
  text?: string;
  withinWords?: boolean;
  all?: true;
}

export async function forget(ref: ScopeRef, target: ForgetTarget, dryRun?: DryRun): Promise<Receipt> {
  await requireBank(ref);
  const selectInScope = async (tx: Db) => {
    const scope = await lockScope(tx, { bank: ref.bank, key: scopeKey(ref.scope) });
    const selections = scope ? [await select(tx, scope, target)] : [];
    return target.all ? withSharedItems(tx, ref.bank, ref.scope, selections) : selections;
  };
  return erase(ref.engine, { scope: { bank: ref.bank, key: scopeKey(ref.scope) }, select: selectInScope }, dryRun);
}

/** Erases every scope that has these pairs. */
export async function forgetScopes(ref: BankRef, containing: Scope, dryRun?: DryRun): Promise<Receipt> {
  await requireBank(ref);
  const selectScopes = async (tx: Db) => {
    const selections = [];
    // Locking in one order keeps two erasures from deadlocking on PostgreSQL.
    for (const pk of pksOf(await scopesContaining(tx, ref.bank, containing)).sort((a, b) => a - b)) {
      const scope = await lockScope(tx, { pk });
      if (scope) selections.push(await select(tx, scope, { all: true }));
    }
    return withSharedItems(tx, ref.bank, containing, selections);
  };
  return erase(ref.engine, { select: selectScopes }, dryRun);
}

/** Adds a person's items in the scope that all share, which only their addresses tie to that person. */
async function withSharedItems(db: Db, bank: string, pairs: Scope, selections: Selection[]): Promise<Selection[]> {
  const scope = await lockScope(db, { bank, key: scopeKey(sharedItemsScope) });
  if (!scope || selections.some((selection) => selection.scope.pk === scope.pk)) return selections;
  const values = [];
  for await (const item of itemsUnder(withExpired({ db, scope }), []))
    if (addressNames(item, pairs)) values.push(item.pk);
  return [...selections, { scope, values }];
}

/** Erases a text from every scope that has these pairs or, with none, from the whole bank and its documents. */
export async function forgetText(
  ref: BankRef,
  text: TextToErase,
  containing?: Scope,
  dryRun?: DryRun,
): Promise<Receipt> {
  await requireBank(ref);
  const { db } = ref.engine.store;
  // Reading every row is slow, so each scope has a transaction of its own.
  const selects = (await scopesContaining(db, ref.bank, containing ?? {})).map(({ bank, key }) => ({
    scope: { bank, key },
    async select(tx: Db) {
      const scope = await lockScope(tx, { bank, key });
      return scope ? [await select(tx, scope, text)] : [];
    },
  }));
  const receipt = await erase(ref.engine, selects, dryRun);
  if (containing) return receipt;
  const documents = await documentsHolding(db, ref.bank, new TextMatcher(text));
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
  scope: ScopeRecord,
  { events, session, memories, entity, text, withinWords, all }: ForgetTarget,
): Promise<Selection> {
  const view = withExpired({ db: tx, scope });
  if (all)
    return {
      scope,
      whole: true,
      events: await eventKeys(view),
      memories: await memoriesWhere(view, {}),
      sessions: (await sessionsAfter(view, 0, Number.MAX_SAFE_INTEGER)).map(({ id }) => id),
      values: await itemPksUnder(view, []),
    };
  if (text !== undefined) return selectText(view, scope, new TextMatcher({ text, withinWords }));
  if (session !== undefined) {
    return {
      scope,
      events: await eventKeys(view, { session }),
      memories: await memoriesWhere(view, { kind: "summary", subject: session }),
      sessions: (await findSession(view, session)) ? [session] : [],
    };
  }
  if (entity !== undefined) {
    const directory = await Directory.read(view);
    const id = directory.has(entity) ? entity : directory.named(entity);
    return withSources(
      view,
      scope,
      id === undefined ? [] : await entityMemories(view, directory.members(directory.root(id))),
    );
  }
  if (memories) {
    const rows = [];
    for (const id of memories) rows.push(await memoryById(view, id));
    return withSources(
      view,
      scope,
      rows.filter((row) => row !== undefined),
    );
  }
  return { scope, events: await eventsById(view, unique(events ?? [])) };
}

async function withSources(view: ScopeView, scope: ScopeRecord, memories: MemoryRecord[]): Promise<Selection> {
  const quotes = await quotesOf(view, pksOf(await revisionsOf(view, pksOf(memories))));
  return {
    scope,
    memories,
    events: await eventsByPk(
      view,
      quotes.map((quote) => quote.eventPk),
    ),
  };
}
