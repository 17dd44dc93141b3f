"use strict";

const { componentMethods, valuesText } = require("./component.js");
const { encode } = require("./encode.js");
const { session } = require("./session.js");

/** @import * as api from "./index.js" */

/**
 * @typedef {{ command: "turn", acks: unknown[], fails: unknown[], credit: number }} Turn
 * @typedef {{ command: "next" | "ack" | "fail" | "activate" | "deactivate", id: unknown }} Command
 */

const TURN_MS = 5;

/** JSON brings a small bigint back as a number. This counts such ids that await a verdict. @type {Map<unknown, number>} */
const smallBigints = new Map();

function Spout() {}

Object.assign(Spout.prototype, componentMethods(emitOf), {
  activate: (/** @type {() => void} */ done) => done(),
  deactivate: (/** @type {() => void} */ done) => done(),
  nextTuple: (/** @type {() => void} */ done) => done(),
  ack: (/** @type {unknown} */ _id, /** @type {() => void} */ done) => done(),
  fail: (/** @type {unknown} */ _id, /** @type {() => void} */ done) => done(),

  /** @this {api.Spout} */
  run() {
    session.serve(this, "spout", async (/** @type {Turn | Command} */ message) => {
      await (message.command === "turn" ? takeTurn(this, message) : obey(this, message.command, message.id));
      this.sync();
    });
  },
});

/** @param {api.SpoutEmit} details */
function emitOf({ tuple, stream, id }) {
  const values = valuesText(tuple);
  if (typeof id === "bigint" && Number.isSafeInteger(Number(id))) count(Number(id), 1);
  return { values, id: id === undefined || id === null ? undefined : encode(id), stream: stream ?? undefined };
}

/** @param {number} id @param {number} change */
function count(id, change) {
  const total = (smallBigints.get(id) ?? 0) + change;
  if (total === 0) smallBigints.delete(id);
  else smallBigints.set(id, total);
}

/** @param {unknown} id */
function asEmitted(id) {
  if (typeof id !== "number" || !smallBigints.has(id)) return id;
  count(id, -1);
  return BigInt(id);
}

/** @param {api.Spout} spout @param {Turn} turn */
async function takeTurn(spout, { acks, fails, credit }) {
  for (const [verdict, ids] of /** @type {const} */ ([
    ["ack", acks],
    ["fail", fails],
  ])) {
    for (const id of ids) {
      const busy = obey(spout, verdict, id);
      if (busy) await busy;
    }
  }
  const [limit, deadline] = [session.emits + credit, performance.now() + TURN_MS];
  for (let before = -1; before < session.emits && session.emits < limit; ) {
    before = session.emits;
    const busy = obey(spout, "next");
    if (busy) await busy;
    if (performance.now() > deadline) break;
  }
}

/**
 * Calls one method. Returns a promise only if that has yet to call `done`.
 * @param {api.Spout} spout @param {Command["command"]} command @param {unknown} [id]
 * @returns {Promise<void> | undefined}
 */
function obey(spout, command, id) {
  let isDone = false;
  /** @type {(() => void) | undefined} */
  let wake;
  const done = () => {
    isDone = true;
    wake?.();
  };
  if (command === "next" && !session.finished) spout.nextTuple(done);
  else if (command === "ack" || command === "fail") spout[command](asEmitted(id), done);
  else if (command === "activate" || command === "deactivate") spout[command](done);
  else done();
  session.receipts.deliver();
  if (isDone) return undefined;
  return new Promise((resolve) => {
    wake = resolve;
  });
}

module.exports = { Spout };
