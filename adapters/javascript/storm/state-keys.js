// A key of state as a `Map` can hold it. Text stands for itself, and any other key is its JSON after a mark.
"use strict";

const { inspect } = require("node:util");
const { decodeValue } = require("./decode.js");
const { encode } = require("./encode.js");

const MARK = "\0";

/** @param {unknown} key */
function slotOf(key) {
  return typeof key === "string" && key[0] !== MARK ? key : MARK + keyText(key);
}

/** @param {string} slot */
function keyIn(slot) {
  return slot[0] === MARK ? decodeValue(slot.slice(1)) : slot;
}

/** @param {string} slot */
function textOfSlot(slot) {
  return slot[0] === MARK ? slot.slice(1) : encode(slot);
}

/** Numbers go by value and members are sorted, as in the host's spelling. @param {unknown} key @returns {string} */
function keyText(key) {
  if (typeof key === "number" && Number.isInteger(key)) return String(BigInt(key));
  if (key === null || ["string", "number", "bigint", "boolean"].includes(typeof key)) return encode(key);
  if (Array.isArray(key)) return `[${key.map(keyText)}]`;
  if (typeof key !== "object" || Object.getPrototypeOf(key) !== Object.prototype)
    throw new TypeError(`a key of storm.state is ${inspect(key)}. Use text, a number, or an array of those`);
  const members = Object.entries(key).sort(([a], [b]) => (a < b ? -1 : 1));
  return `{${members.map(([name, value]) => `${encode(name)}:${keyText(value)}`)}}`;
}

module.exports = { keyIn, slotOf, textOfSlot };
