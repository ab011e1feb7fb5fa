import { storable } from "../../core/text.ts";

/** A request's path or a resource's name, taken apart. */
export interface ResourcePath {
  /** `projects/…/locations/…`, when it was given. */
  location: string | undefined;
  collection: "reasoningEngines" | "memoryBanks";
  /** With the ids taken out, as in `banks/{}/memories/{}:rollback`. */
  pattern: string;
  /** The bank's first. */
  ids: string[];
}

const pathPattern = /^(?:(projects\/[^/]+\/locations\/[^/]+)\/)?(reasoningEngines|memoryBanks)((?:\/[^/:]+)*)(:\w+)?$/;

export function parsePath(path: string): ResourcePath | undefined {
  const [, location, collection, rest = "", verb = ""] = pathPattern.exec(path) ?? [];
  const segments = rest.split("/").slice(1);
  const ids = segments.filter((_, index) => index % 2 === 0).map(decoded);
  if (!collection || !ids.every((id) => id !== undefined)) return undefined;
  return {
    // The JavaScript client spells a missing project this way.
    location: location?.startsWith("projects/undefined/") ? undefined : location,
    collection: collection as ResourcePath["collection"],
    pattern: ["banks", ...segments.map((segment, index) => (index % 2 === 0 ? "{}" : segment))].join("/") + verb,
    ids,
  };
}

function decoded(segment: string): string | undefined {
  try {
    const id = decodeURIComponent(segment);
    return storable(id) === id ? id : undefined;
  } catch {
    return undefined;
  }
}

/** `memories/ID`, for an id of any spelling. */
export function child(collection: string, id: string): string {
  return `${collection}/${encodeURIComponent(id)}`;
}
