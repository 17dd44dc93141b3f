// `JSON.stringify`, except that numbers stay exact, and that what it would silently empty is refused.
"use strict";

const { spellings } = require("./spellings.js");

/** Deeper than any host allows, and shallow enough to stop a value that contains itself before the stack ends. */
const MAX_DEPTH = 1000;
// biome-ignore lint/suspicious/noControlCharactersInRegex: JSON escapes them.
const NEEDS_ESCAPE = /["\\\u0000-\u001f\ud800-\udfff]/;

class Refusal extends Error {}

/** @param {unknown} value */
function encode(value) {
  try {
    return valueText(value, MAX_DEPTH);
  } catch (error) {
    // Thrown again from here, or its stack would be too deep in the value to reach the caller.
    throw error instanceof Refusal ? new TypeError(error.message) : error;
  }
}

/** @param {unknown} value @param {number} room @returns {string} */
function valueText(value, room) {
  switch (typeof value) {
    case "string":
      return NEEDS_ESCAPE.test(value) ? JSON.stringify(value) : `"${value}"`;
    case "number":
      return numberText(value);
    case "bigint":
    case "boolean":
      return String(value);
    case "undefined":
      return "null";
    case "object":
      return value === null ? "null" : containerText(value, room);
    default:
      throw new Refusal(`cannot write a ${typeof value} as JSON`);
  }
}

/** @param {number} number */
function numberText(number) {
  if (Object.is(number, -0)) return "-0.0";
  // 2 ** 60 prints as 1152921504606847000, which is another integer to a language that has big ones.
  return Number.isInteger(number) && !Number.isSafeInteger(number) ? number.toExponential() : String(number);
}

/** @param {object} value @param {number} room */
function containerText(value, room) {
  if (room === 0) throw new Refusal("cannot write a value as JSON: it contains itself, or is nested too deep");
  if (Array.isArray(value)) return listText(value, room - 1);
  if ("toJSON" in value && typeof value.toJSON === "function") return valueText(value.toJSON(), room - 1);
  if (value instanceof Map || value instanceof Set || value instanceof Promise) {
    throw new Refusal(`cannot write a ${value[Symbol.toStringTag]} as JSON: emit an array or a plain object`);
  }
  if (value instanceof String || value instanceof Number || value instanceof Boolean)
    return valueText(value.valueOf(), room);
  return objectText(/** @type {Record<string, unknown>} */ (value), room - 1);
}

/** @param {unknown[]} list @param {number} room */
function listText(list, room) {
  let text = "[";
  for (let at = 0; at < list.length; at++) text += (at === 0 ? "" : ",") + memberText(list, at, list[at], room);
  return `${text}]`;
}

/** @param {Record<string, unknown>} object @param {number} room */
function objectText(object, room) {
  const sent = spellings.get(object)?.keys?.filter((key) => Object.hasOwn(object, key));
  let text = "";
  for (const key of sent ? new Set([...sent, ...Object.keys(object)]) : Object.keys(object)) {
    const value = object[key];
    if (value === undefined || typeof value === "function") continue;
    text += `${text && ","}${valueText(key, room)}:${memberText(object, key, value, room)}`;
  }
  return `{${text}}`;
}

/** @param {object} container @param {string | number} key @param {unknown} value @param {number} room */
function memberText(container, key, value, room) {
  const sent = typeof value === "number" ? spellings.get(container)?.numbers.get(key) : undefined;
  return sent !== undefined && Object.is(Number(sent), value) ? sent : valueText(value, room);
}

module.exports = { encode, numberText };
