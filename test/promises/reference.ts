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
      if (topic === "fact" || topic === "job") this.#claim(word, { ...claim, set: text });
      event.learned = true;
    }
  }

  /** A fact in the words of its own turn and of another fact, and so erased with either. */
  borrow(event, lender) {
    this.record(event);
    const { word, time, order } = Object.assign(this.events.get(event.id), { learned: true });
    this.#claim(word, {
      time,
      order,
      event: event.id,
      borrowed: this.claimsOf(lender)[0].event,
      set: `I painted my ${lender} ${word}`,
    });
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
      const left = memory.claims.filter((claim) => claim.event !== id && claim.borrowed !== id);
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

  factKeys() {
    return [...this.memories.keys()].filter((key) => key !== "city" && key !== "pets");
  }

  facts() {
    return this.factKeys()
      .flatMap((key) => this.valueOf(key) ?? [])
      .sort();
  }

  /** An attribute is what the last said of the current facts says. */
  employer() {
    const jobs = this.factKeys().filter((key) => this.valueOf(key)?.startsWith("I work at"));
    return jobs.sort((a, b) => inOrderSaid(this.claimsOf(a)[0], this.claimsOf(b)[0])).at(-1);
  }

  #claim(key, claim) {
    if (!this.memories.has(key)) this.memories.set(key, { claims: [], expiresAt: Infinity });
    const [memory, before] = [this.memories.get(key), JSON.stringify(this.valueOf(key))];
    memory.claims.push(claim);
    // A new value has its own expiry, and so has one that is stated again.
    const changed = !claim.restores && this.valueOf(key) !== undefined && JSON.stringify(this.valueOf(key)) !== before;
    const statedAgain = (claim.set ?? claim.add) && (!claim.event || this.claimsOf(key).at(-1) === claim);
    if (changed || statedAgain) memory.expiresAt = Infinity;
  }
}

function inOrderSaid(a, b) {
  return a.time === b.time ? a.order - b.order : a.time - b.time;
}
