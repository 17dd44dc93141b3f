"use strict";

/**
 * @typedef {object} Receipt
 * @property {(taskIds: number[]) => void} callback
 * @property {number[] | undefined} taskIds Undefined until the host has told them.
 */

const NO_PARAMETERS = /^[\w\s$]*\(\s*\)/;
const HIDDEN_PARAMETERS = /\barguments\b|\[native code\]/;
/** @type {number[]} */
const UNREAD = [];

/** Calls the callbacks of emits: in order, and never from inside `emit`. */
class Receipts {
  /** @type {Receipt[]} */
  #queue = [];
  #next = 0;
  #scheduled = false;
  /** @type {unknown} */
  #lastCallback;
  #lastSource = "";
  #lastReads = true;

  /** A callback that cannot read the task ids does not wait for them. @param {Receipt["callback"]} callback */
  prepare(callback) {
    return { callback, taskIds: this.#readsTaskIds(callback) ? undefined : UNREAD };
  }

  /** @param {Receipt} receipt */
  add(receipt) {
    this.#queue.push(receipt);
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      this.deliver();
    });
  }

  /** Those that these callbacks add wait, or a chain of them would starve the event loop. */
  deliver() {
    const queue = this.#queue;
    const count = queue.length;
    if (count === 0) return;
    while (this.#next < count) {
      const { callback, taskIds } = queue[this.#next];
      if (taskIds === undefined) break;
      this.#next++;
      callback(taskIds);
    }
    if (2 * this.#next < queue.length) return;
    this.#queue = queue.slice(this.#next);
    this.#next = 0;
  }

  /** `length` alone would miss rest and default parameters, `arguments`, and bound functions. @param {Function} callback */
  #readsTaskIds(callback) {
    if (callback === this.#lastCallback) return this.#lastReads;
    this.#lastCallback = callback;
    const source = callback.length > 0 ? "" : Function.prototype.toString.call(callback);
    if (source !== this.#lastSource) {
      this.#lastSource = source;
      this.#lastReads = !NO_PARAMETERS.test(source) || HIDDEN_PARAMETERS.test(source);
    }
    return this.#lastReads;
  }
}

module.exports = { Receipts };
