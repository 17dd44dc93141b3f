// What `storm.metrics` has been told, until it is sent.
"use strict";

const { inspect } = require("node:util");

/** @typedef {"counter" | "gauge" | "histogram"} Kind */

class Samples {
  /** How many have been added since they were last taken. */
  size = 0;
  /** @type {Record<Kind, Map<string, number[]>>} */
  #groups = { counter: new Map(), gauge: new Map(), histogram: new Map() };
  /** What is wrong goes alone, so that the host can say why and the rest still counts. @type {object[]} */
  #wrong = [];

  /** @param {Kind} kind @param {string} name @param {unknown} given */
  add(kind, name, given) {
    this.size++;
    const value = typeof given === "bigint" ? Number(given) : given;
    if (typeof name !== "string") {
      this.#wrong.push(messageOf(kind, null, null));
    } else if (typeof value !== "number") {
      this.#wrong.push(messageOf(kind, name, (typeof value === "string" ? value : inspect(value)).slice(0, 100)));
    } else if (!Number.isFinite(value) || (kind === "counter" && value < 0)) {
      this.#wrong.push(messageOf(kind, name, value));
    } else {
      const values = this.#groups[kind].get(name);
      if (!values) this.#groups[kind].set(name, [value]);
      else if (kind === "histogram") values.push(value);
      else values[0] = kind === "gauge" ? value : values[0] + value;
    }
  }

  /** A message for each metric. */
  take() {
    const messages = this.#wrong.splice(0);
    for (const [kind, named] of Object.entries(this.#groups)) {
      for (const [name, values] of named)
        messages.push(messageOf(kind, name, kind === "histogram" ? values : values[0]));
      named.clear();
    }
    this.size = 0;
    return messages;
  }
}

/** @param {string} kind @param {string | null} name @param {unknown} value */
function messageOf(kind, name, value) {
  return { command: "metrics", name, params: kind === "counter" ? value : { [kind]: value } };
}

module.exports = { Samples };
