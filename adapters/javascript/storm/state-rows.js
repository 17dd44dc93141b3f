// The keys of a task's state that are in memory, and which of them have changed.
"use strict";

const { encode } = require("./encode.js");
const { slotOf, textOfSlot } = require("./state-keys.js");
const { storable, watched } = require("./state-values.js");

/**
 * @typedef {[key: unknown, value?: unknown, expiresMs?: number]} Row
 * @typedef {{ value: object, text: string }} Given With its JSON as it was last copied.
 * @typedef {{ get(key: string): Row[], pages(): Iterable<Row[]>, changed(): void }} Link
 *
 * @typedef {object} Entry
 * @property {unknown} value Undefined if the key has none.
 * @property {number} [expiresMs]
 * @property {boolean} [isReplaced] What was handed out of it is no longer a part of the state.
 * @property {() => void} [onChange] For an array or an object that has been handed out.
 */

const UNDECLARED =
  "this component uses storm.state, but was given none. Declare `state: true` on the bolt. " +
  "Only Shamal keeps a script's state, and only for a bolt that calls run().";

class StateRows {
  /** @type {Map<string, Entry>} */
  #entries = new Map();
  /** @type {Map<string, Entry>} */
  #changed = new Map();
  /** The arrays and objects that this call has set, and may still change. @type {Map<string, Given>} */
  #given = new Map();
  /** The stored rows that an iteration has come to. @type {Map<string, Row>} */
  #page = new Map();
  /** @type {Link | undefined} */
  #link;
  /** @type {number | null} */
  #ttlMs = null;
  /** @type {number | undefined} */
  #nowMs;
  #isComplete = false;
  #checkDeclared = () => {};

  get isUsed() {
    return this.#entries.size > 0;
  }

  /** @param {Link} link @param {boolean} isComplete @param {number | null} ttlMs */
  start(link, isComplete, ttlMs) {
    [this.#link, this.#isComplete, this.#ttlMs] = [link, isComplete, ttlMs];
  }

  /** @param {(reason: string) => never} stopRun */
  refuseUse(stopRun) {
    this.#checkDeclared = () => stopRun(UNDECLARED);
    if (this.isUsed) this.#checkDeclared();
  }

  /** @param {string} slot */
  read(slot) {
    if (this.#given.size > 0) this.#copyAgain(slot);
    const entry = this.#entries.get(slot) ?? this.#load(slot);
    if (!entry || !this.#isLive(entry)) return undefined;
    if (typeof entry.value !== "object") return entry.value;
    entry.onChange ??= () => this.#changeInPlace(slot, entry);
    return watched(entry.value, entry.onChange);
  }

  /** Undefined deletes. @param {string} slot @param {unknown} value */
  write(slot, value) {
    this.#checkDeclared();
    let entry = this.#entries.get(slot);
    if (!entry?.onChange || value !== watched(entry.value, entry.onChange)) {
      const stored = value === undefined ? undefined : storable(value);
      if (entry) entry.isReplaced = true;
      entry = { value: stored };
      this.#entries.set(slot, entry);
      if (typeof value === "object" && value !== null) this.#given.set(slot, { value, text: encode(value) });
      else if (this.#given.size > 0) this.#given.delete(slot);
    }
    this.#touch(slot, entry);
  }

  /** Takes what was set as it now is, and for good. */
  endCall() {
    this.#nowMs = undefined;
    if (this.#given.size === 0) return;
    for (const slot of this.#given.keys()) this.#copyAgain(slot);
    this.#given.clear();
  }

  /** The keys may be changed or deleted on the way. */
  *slots() {
    this.#checkDeclared();
    this.#stopClock();
    const known = new Set(this.#entries.keys());
    for (const slot of known) if (this.#isLive(this.#entries.get(slot))) yield slot;
    for (const rows of (!this.#isComplete && this.#link?.pages()) || []) {
      const page = new Map(rows.map((row) => [slotOf(row[0]), row]));
      for (const slot of page.keys()) if (known.has(slot)) page.delete(slot);
      this.#page = page;
      for (const slot of page.keys()) if (!this.#entries.has(slot) || this.#isLive(this.#entries.get(slot))) yield slot;
      this.#page = new Map();
    }
  }

  /** What is in memory is never older than a row from the host. @param {Row[]} rows */
  admit(rows) {
    for (const [key, value, expiresMs] of rows) {
      const slot = slotOf(key);
      if (!this.#entries.has(slot)) this.#entries.set(slot, { value, expiresMs });
    }
  }

  /** The members of a `state_change`. */
  takeChanges() {
    this.endCall();
    /** @type {Record<string, string[]>} */
    const { keys, values, deleted } = { keys: [], values: [], deleted: [] };
    for (const [slot, { value }] of this.#changed) {
      (value === undefined ? deleted : keys).push(textOfSlot(slot));
      if (value !== undefined) values.push(encode(value));
    }
    this.#changed.clear();
    return `"keys":[${keys}],"values":[${values}],"deleted":[${deleted}]`;
  }

  forget() {
    this.#isComplete = false;
    this.#entries.clear();
    this.#page = new Map();
  }

  /** @param {Entry | undefined} entry */
  #isLive(entry) {
    return entry?.value !== undefined && (entry.expiresMs === undefined || entry.expiresMs > this.#stopClock());
  }

  /** Time stands still until the call ends or waits, so that a key which it has seen is there when it is read. */
  #stopClock() {
    if (this.#nowMs === undefined) {
      this.#nowMs = Date.now();
      // A timer's callback is no call of ours.
      queueMicrotask(() => {
        this.#nowMs = undefined;
      });
    }
    return this.#nowMs;
  }

  /** @param {string} slot */
  #copyAgain(slot) {
    const given = this.#given.get(slot);
    if (!given || encode(given.value) === given.text) return;
    if (encode(this.#entries.get(slot)?.value) !== given.text) {
      const ways = "both through what was given to `set` and through what `get` returned. Keep to one";
      throw new TypeError(`the key ${textOfSlot(slot)} of storm.state was changed ${ways}`);
    }
    this.write(slot, given.value);
  }

  /** @param {string} slot @param {Entry} entry */
  #touch(slot, entry) {
    entry.expiresMs = this.#ttlMs ? Date.now() + this.#ttlMs : undefined;
    this.#changed.set(slot, entry);
    this.#link?.changed();
  }

  /** @param {string} slot @param {Entry} entry */
  #changeInPlace(slot, entry) {
    if (entry.isReplaced) return;
    if (this.#entries.get(slot) !== entry) {
      const present = this.#entries.get(slot) ?? this.#load(slot);
      if (!this.#isLive(present) || encode(present?.value) !== encode(entry.value))
        throw new TypeError(`the key ${textOfSlot(slot)} of storm.state has another value by now. Get it again`);
      this.#entries.set(slot, entry);
    }
    this.#touch(slot, entry);
  }

  /** @param {string} slot @returns {Entry | undefined} */
  #load(slot) {
    this.#checkDeclared();
    if (this.#isComplete) return undefined;
    const row = this.#page.get(slot);
    // It is not kept, so that an iteration does not bring the whole state into memory.
    if (row) return { value: storable(row[1]), expiresMs: row[2] };
    if (this.#link) this.admit(this.#link.get(textOfSlot(slot)));
    else this.#entries.set(slot, { value: undefined });
    return this.#entries.get(slot);
  }
}

module.exports = { StateRows };
