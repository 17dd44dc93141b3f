"use strict";

const { encode } = require("./encode.js");
const { copySpelling, setMember } = require("./spellings.js");

/** @import { Context, Tuple } from "./index.js" */

/** Translates between values in order and values by name, from the handshake's context. */
class Fields {
  #inputs;
  #outputs;

  /** @param {Context} context */
  constructor(context) {
    this.#inputs = context["source->stream->fields"] ?? {};
    // A host that does not name the fields gets values in order, unchecked.
    this.#outputs = context["stream->outputfields"];
  }

  /** The names that a function takes apart from its first argument, without a default, and that no input has. @param {Function} process */
  absentFrom(process) {
    const known = Object.values(this.#inputs).flatMap((streams) => Object.values(streams).flat());
    const pattern = /^[\w\s*$]*\(\s*\{([^{}()[\]"'`/]*)\}/.exec(Function.prototype.toString.call(process))?.[1] ?? "";
    const names = pattern.split(",").flatMap((part) => /^\s*([\w$]+)\s*(:[^=]*)?$/.exec(part)?.[1] ?? []);
    return { absent: known.length === 0 ? [] : names.filter((name) => !known.includes(name)), known };
  }

  /** @param {Tuple} tuple */
  named({ component, stream, values }) {
    const fields = this.#inputs[component]?.[stream] ?? [];
    const named = {};
    for (let at = 0; at < fields.length; at++) {
      setMember(named, fields[at], values[at]);
      if (typeof values[at] === "number") copySpelling(values, at, named, fields[at]);
    }
    return named;
  }

  /** An array is the values, a plain object has them by field, and anything else is the only one. @param {unknown} item */
  valuesText(item, stream = "default") {
    if (Array.isArray(item)) return encode(item);
    if (!isPlainObject(item)) return encode([item]);
    const keys = Object.keys(item);
    const fields = this.#outputs ? (this.#outputs[stream] ?? []) : keys;
    if (keys.length !== fields.length || !fields.every((field) => Object.hasOwn(item, field))) {
      throw new TypeError(
        `emitted the fields [${keys.join(", ")}], but the stream ${stream} has [${fields.join(", ")}]`,
      );
    }
    const values = fields.map((field) => item[field]);
    for (let at = 0; at < fields.length; at++) {
      if (typeof values[at] === "number") copySpelling(item, fields[at], values, at);
    }
    return encode(values);
  }
}

/** @param {unknown} value @returns {value is Record<string, unknown>} */
function isPlainObject(value) {
  const prototype = typeof value === "object" && value !== null && Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

module.exports = { Fields };
