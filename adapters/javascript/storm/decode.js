// `JSON.parse`, except that it takes NaN, makes a bigint of an integer beyond 2^53, and remembers spellings.
"use strict";

const { numberText } = require("./encode.js");
const { setMember, spellingFor } = require("./spellings.js");

/** Finds each number that `JSON.parse` may alter or refuse, and integer-like keys. Text in strings may match too. */
const SUSPECT = /[:,[]\s*(-?\d+[.eE][-+.\deE]*|-?\d{16,}|-0)|[:,[]\s*(?:NaN|-?Infinity)|"\d+"\s*:/g;
const SCALAR = /-?(?:\d[-+.\deE]*|Infinity)|NaN|true|false|null/y;
/** @type {Record<string, boolean | null>} */
const WORDS = { true: true, false: false, null: null };

/** @param {string} text @returns {unknown} */
function decode(text) {
  SUSPECT.lastIndex = 0;
  for (let match = SUSPECT.exec(text); match; match = SUSPECT.exec(text)) {
    if (match[1] === undefined || !spellsItself(match[1])) return new Parser(text).member([], 0);
  }
  return JSON.parse(text);
}

/** `decode` for text that may be a bare number. @param {string} text */
function decodeValue(text) {
  return /** @type {unknown[]} */ (decode(`[${text}]`))[0];
}

/** @param {string} text */
function spellsItself(text) {
  return numberText(Number(text)) === text;
}

class Parser {
  #text;
  #at = 0;

  /** @param {string} text */
  constructor(text) {
    this.#text = text;
  }

  /** Reads a value that will be put in `container`. @param {object} container @param {string | number} key @returns {unknown} */
  member(container, key) {
    const first = this.#peek();
    if (first === '"') return this.#string();
    if (first === "[") return this.#list();
    if (first === "{") return this.#object();
    SCALAR.lastIndex = this.#at;
    const word = SCALAR.exec(this.#text)?.[0] ?? this.#refuse();
    this.#at += word.length;
    if (word in WORDS) return WORDS[word];
    const number = Number(word);
    if (!Number.isSafeInteger(number) && /^-?\d+$/.test(word)) return BigInt(word);
    if (!spellsItself(word)) spellingFor(container).numbers.set(key, word);
    return number;
  }

  #list() {
    /** @type {unknown[]} */
    const list = [];
    for (let more = this.#open("]"); more; more = this.#goesOn("]")) list.push(this.member(list, list.length));
    return list;
  }

  #object() {
    const object = {};
    const keys = [];
    for (let more = this.#open("}"); more; more = this.#goesOn("}")) {
      const key = this.#peek() === '"' ? this.#string() : this.#refuse();
      if (this.#peek() !== ":") this.#refuse();
      this.#at++;
      keys.push(key);
      setMember(object, key, this.member(object, key));
    }
    if (keys.some((key) => /^\d+$/.test(key))) spellingFor(object).keys = keys;
    return object;
  }

  /** @param {string} close */
  #open(close) {
    this.#at++;
    return this.#peek() !== close || this.#goesOn(close);
  }

  /** @param {string} close */
  #goesOn(close) {
    const mark = this.#peek();
    if (mark !== "," && mark !== close) this.#refuse();
    this.#at++;
    return mark === ",";
  }

  /** @returns {string} */
  #string() {
    const text = this.#text;
    const start = this.#at++;
    while (text[this.#at] !== '"') {
      if (this.#at >= text.length) this.#refuse();
      this.#at += text[this.#at] === "\\" ? 2 : 1;
    }
    // Not a slice, which would keep the whole frame in memory.
    return JSON.parse(text.slice(start, ++this.#at));
  }

  #peek() {
    while (this.#text.charCodeAt(this.#at) <= 0x20) this.#at++;
    return this.#text[this.#at];
  }

  /** @returns {never} */
  #refuse() {
    throw new SyntaxError(`the host's message is not JSON at character ${this.#at + 1}: ${this.#text.slice(0, 200)}`);
  }
}

module.exports = { decode, decodeValue };
