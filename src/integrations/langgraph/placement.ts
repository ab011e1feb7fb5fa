import type { Memory } from "../../api/handles/memory.ts";
import type { ScopedMemory } from "../../api/handles/scoped-memory.ts";
import { type Scope, scopeKey } from "../../core/scope.ts";

/** Says which scope holds a namespace's items. */
export interface Placement {
  of(namespace: string[]): ScopedMemory;
  /** Every scope that may hold a namespace that starts with these labels. */
  under(prefix: string[]): Promise<ScopedMemory[]>;
}

export function inOneScope(memory: ScopedMemory): Placement {
  return { of: () => memory, under: async () => [memory] };
}

/** The scope's key that a label such as `{user_id}` stands for. */
export function keyIn(label: string): string | undefined {
  return /^\{(.+)\}$/.exec(label)?.[1];
}

/** The pairs that these labels give as far as they go, or undefined if they stray from the pattern. */
function pairsFrom(pattern: string[], labels: string[]): Scope | undefined {
  const pairs: [string, string][] = [];
  for (const [index, label] of labels.entries()) {
    const wanted = pattern[index];
    if (wanted === undefined) break;
    const key = keyIn(wanted);
    if (key !== undefined) pairs.push([key, label]);
    else if (wanted !== label && wanted !== "*") return undefined;
  }
  return Object.fromEntries(pairs);
}

/** The first pattern that a namespace starts with gives its scope. The rest live in `shared`. */
export function byPatterns(memory: Memory, patterns: string[][], shared: Scope): Placement {
  return {
    of(namespace) {
      const scopes = patterns.map((pattern) => pattern.length <= namespace.length && pairsFrom(pattern, namespace));
      return memory.scope(scopes.find(Boolean) || shared);
    },
    async under(prefix) {
      const scopes: Scope[][] = [];
      let last = shared;
      for (const pattern of patterns) {
        const pairs = pairsFrom(pattern, prefix);
        if (!pairs) continue;
        if (pattern.length <= prefix.length) {
          last = pairs;
          break;
        }
        scopes.push(await scopesLike(memory, pattern, pairs));
      }
      const distinct = new Map([...scopes.flat(), last].map((scope) => [scopeKey(scope), scope]));
      return Array.from(distinct.values(), (scope) => memory.scope(scope));
    },
  };
}

async function scopesLike(memory: Memory, pattern: string[], known: Scope): Promise<Scope[]> {
  const keys = new Set(pattern.flatMap((label) => keyIn(label) ?? []));
  const knownCount = Object.keys(known).length;
  if (knownCount === keys.size) return [known];
  const scopes = await memory.scopes(knownCount > 0 ? { containing: known } : {});
  return scopes.filter((scope) => {
    const own = Object.keys(scope);
    return own.length === keys.size && own.every((key) => keys.has(key));
  });
}
