/** What one scope should hold, worked out the slow and obvious way, with none of the product's code. */
export class ReferenceScope {
  /** By id: `{ id, topic, word, text, time, order, expiresAt, learned }`. */
  events = new Map();
  erasedIds = new Set();
  /** By profile field, or by a fact's word: `{ claims, expiresAt }`. */
  memories = new Map();
  #order = 0;

  record(event) {
    this.events.set(event.id, { ...event, order: ++this.#order, learned: false });
  }

  readable(now) {
    return [...this.events.values()].filter((event) => event.expiresAt > now);
  }

  learn(now) {
    for (const event of this.readable(now).filter(({ learned }) => !learned)) {
      const { topic, word, text, time, order } = event;
      const claim = { time, order, event: event.id };
      if (topic === "city") this.#claim("city", { ...claim, set: word });
      if (topic === "pets") this.#claim("pets", { ...claim, add: word });
      if (topic === "fact") this.#claim(word, { ...claim, set: text });
      event.learned = true;
    }
  }

  /** Without a time, the caller's claim comes last. */
  edit(key, claim, now) {
    const last = Math.max(now, ...this.claimsOf(key).map(({ time }) => time));
    this.#claim(key, { ...claim, time: claim.time ?? last, order: ++this.#order });
  }

  expire(now) {
    for (const [key, memory] of this.memories) if (memory.expiresAt <= now) this.memories.delete(key);
  }

  erase(id) {
    this.events.delete(id);
    this.erasedIds.add(id);
    for (const [key, memory] of this.memories) {
      const left = memory.claims.filter((claim) => claim.event !== id);
      if (left.length === memory.claims.length) continue;
      memory.claims = left;
      if (!left.some((claim) => claim.set ?? claim.add)) this.memories.delete(key);
    }
  }

  eraseAll() {
    for (const id of [...this.events.keys()]) this.erase(id);
    this.memories.clear();
  }

  claimsOf(key) {
    return (this.memories.get(key)?.claims ?? []).toSorted(inOrderSaid);
  }

  /** The value after the last claim at or before `place`. */
  valueOf(key, place = { time: Infinity, order: Infinity }) {
    const claim = this.claimsOf(key).findLast((each) => inOrderSaid(each, place) <= 0);
    if (claim?.restores) return this.valueOf(key, claim.restores);
    if (!claim?.add) return claim?.set;
    return [...(this.valueOf(key, { time: claim.time, order: claim.order - 0.5 }) ?? []), claim.add];
  }

  profile(time = Infinity) {
    const place = { time, order: Infinity };
    return { city: this.valueOf("city", place), pets: this.valueOf("pets", place) };
  }

  facts() {
    const keys = [...this.memories.keys()].filter((key) => key !== "city" && key !== "pets");
    return keys.flatMap((key) => this.valueOf(key) ?? []).sort();
  }

  #claim(key, claim) {
    if (!this.memories.has(key)) this.memories.set(key, { claims: [], expiresAt: Infinity });
    this.memories.get(key).claims.push(claim);
  }
}

function inOrderSaid(a, b) {
  return a.time === b.time ? a.order - b.order : a.time - b.time;
}
