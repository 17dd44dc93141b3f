// What JavaScript would lose of a list or an object that it was sent, kept beside it in case it is emitted again.
"use strict";

/**
 * @typedef {object} Spelling
 * @property {Map<string | number, string>} numbers Members whose text JavaScript would alter, such as `1.0`.
 * @property {string[]} [keys] The keys in their order, if any is integer-like and would move to the front.
 */

/** @type {WeakMap<object, Spelling>} */
const spellings = new WeakMap();

/** @param {object} container */
function spellingFor(container) {
  let spelling = spellings.get(container);
  if (!spelling) {
    spelling = { numbers: new Map() };
    spellings.set(container, spelling);
  }
  return spelling;
}

/**
 * Carries a member's spelling to its copy in another container.
 * @param {object} from @param {string | number} fromKey @param {object} to @param {string | number} toKey
 */
function copySpelling(from, fromKey, to, toKey) {
  const text = spellings.get(from)?.numbers.get(fromKey);
  if (text !== undefined) spellingFor(to).numbers.set(toKey, text);
}

/** Unlike assignment, this makes `__proto__` a key. @param {object} object @param {string} key @param {unknown} value */
function setMember(object, key, value) {
  if (key !== "__proto__") /** @type {Record<string, unknown>} */ (object)[key] = value;
  else Object.defineProperty(object, key, { value, enumerable: true, writable: true, configurable: true });
}

module.exports = { copySpelling, setMember, spellingFor, spellings };
