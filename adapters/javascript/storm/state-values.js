// The arrays and objects of state are handed out behind proxies, so that a change in place is noticed.
"use strict";

const { decodeValue } = require("./decode.js");
const { encode } = require("./encode.js");
const { setMember } = require("./spellings.js");

/** @typedef {() => void} OnChange Called before each change, which it may refuse. */

/** @type {WeakMap<object, { target: object, onChange: OnChange }>} */
const watchedBy = new WeakMap();
/** @type {WeakMap<object, object>} */
const proxies = new WeakMap();

/**
 * The value as it will read once it has been stored: a copy, unless it is a part of the same key's value already.
 * @param {unknown} value @param {OnChange} [onChange]
 */
function storable(value, onChange) {
  if (typeof value === "number" || typeof value === "string" || typeof value === "boolean") return value;
  const own = watchedBy.get(/** @type {object} */ (value));
  return own && own.onChange === onChange ? own.target : decodeValue(encode(own?.target ?? value));
}

/** @param {unknown} value @param {OnChange} onChange @returns {unknown} */
function watched(value, onChange) {
  if (typeof value !== "object" || value === null) return value;
  let proxy = proxies.get(value);
  if (proxy) return proxy;
  proxy = new Proxy(value, {
    get: (target, name) => {
      const member = Reflect.get(target, name);
      return Object.hasOwn(target, name) ? watched(member, onChange) : member;
    },
    set: (target, name, member) => {
      const stored = storable(member, onChange);
      onChange();
      setMember(target, String(name), stored);
      return true;
    },
    deleteProperty: (target, name) => {
      onChange();
      return Reflect.deleteProperty(target, name);
    },
  });
  proxies.set(value, proxy);
  watchedBy.set(proxy, { target: value, onChange });
  return proxy;
}

module.exports = { storable, watched };
