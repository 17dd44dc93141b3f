"use strict";

const { inspect } = require("node:util");
const { keyIn, slotOf } = require("./state-keys.js");

/** @import * as api from "./index.js" */

/** `storm.state`, which index.d.ts describes. @implements {api.State} */
class State {
  #rows;

  /** @param {InstanceType<typeof import("./state-rows.js").StateRows>} rows */
  constructor(rows) {
    this.#rows = rows;
  }

  /** @param {unknown} key */
  get(key) {
    return this.#rows.read(slotOf(key));
  }

  /** @param {unknown} key */
  has(key) {
    return this.get(key) !== undefined;
  }

  /** @param {unknown} key @param {unknown} value */
  set(key, value) {
    if (value === undefined) throw new TypeError("storm.state cannot keep undefined. Use null, or delete the key");
    this.#rows.write(slotOf(key), value);
    return this;
  }

  /** @param {unknown} key */
  delete(key) {
    const had = this.has(key);
    if (had) this.#rows.write(slotOf(key), undefined);
    return had;
  }

  /** @param {unknown} key @param {unknown} value */
  getOrInsert(key, value) {
    if (!this.has(key)) this.set(key, value);
    return this.get(key);
  }

  clear() {
    for (const key of this.keys()) this.delete(key);
  }

  get size() {
    let size = 0;
    for (const _ of this.#rows.slots()) size++;
    return size;
  }

  *keys() {
    for (const slot of this.#rows.slots()) yield keyIn(slot);
  }

  *values() {
    for (const slot of this.#rows.slots()) yield this.#rows.read(slot);
  }

  /** @returns {Generator<[unknown, unknown]>} */
  *entries() {
    for (const slot of this.#rows.slots()) yield [keyIn(slot), this.#rows.read(slot)];
  }

  /** @param {(value: unknown, key: unknown, state: this) => void} visit */
  forEach(visit) {
    for (const [key, value] of this.entries()) visit(value, key, this);
  }

  [Symbol.iterator]() {
    return this.entries();
  }
}

// A property would pass for a key until the next restart. Freezing would not do: outside strict mode it is silent.
Object.setPrototypeOf(
  State.prototype,
  new Proxy(
    {},
    {
      set(_, name) {
        throw new TypeError(`storm.state is like a Map, and keeps no property. Use set(${inspect(name)}, value)`);
      },
    },
  ),
);

module.exports = { State };
