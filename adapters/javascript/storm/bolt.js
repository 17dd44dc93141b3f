"use strict";

const { componentMethods, valuesText } = require("./component.js");
const { session } = require("./session.js");

/** @import * as api from "./index.js" */

/**
 * @typedef {{ comp: string, stream: string, task: number }} Origin
 * @typedef {Origin & { command: undefined, id: string, tuple: unknown[] }} OneTuple
 * @typedef {Origin & { command: "tuples", id: number, tuples: unknown[][] }} Tuples
 */

/** The tuple that was last acked or failed. @type {api.Tuple | undefined} */
let lastSettled;

/**
 * @this {api.Tuple}
 * @param {string} id @param {string} component @param {string} stream @param {number} task @param {unknown[]} values
 */
function Tuple(id, component, stream, task, values) {
  this.id = id;
  this.component = component;
  this.stream = stream;
  this.task = task;
  this.values = values;
}

Object.assign(Tuple.prototype, {
  /** @this {api.Tuple} */
  isTickTuple() {
    return this.task === -1 && this.stream === "__tick";
  },

  /** @this {api.Tuple} */
  isHeartbeatTuple() {
    return this.task === -1 && this.stream === "__heartbeat";
  },
});

const TupleClass = /** @type {typeof api.Tuple} */ (/** @type {unknown} */ (Tuple));

function BasicBolt() {}

Object.assign(BasicBolt.prototype, componentMethods(emitOf), {
  process() {},

  /** @param {api.Tuple} tuple */
  ack(tuple) {
    lastSettled = tuple;
    session.dialect.ack(tuple.id);
  },

  /** @param {api.Tuple} tuple */
  fail(tuple) {
    lastSettled = tuple;
    session.tell({ command: "fail", id: tuple.id });
  },

  /** @this {api.BasicBolt} */
  run() {
    serveBolt(this, (tuple) => void startProcess(this, tuple));
  },
});

/** @param {api.BoltEmit} details */
function emitOf({ tuple, stream, anchorTupleId }) {
  const anchors = Array.isArray(anchorTupleId) ? anchorTupleId : anchorTupleId ? [anchorTupleId] : [];
  return { values: valuesText(tuple), anchors, stream: stream ?? undefined };
}

/**
 * Gives each tuple to `start`. If that returns a promise, the next tuple or heartbeat waits for it.
 * @param {api.BasicBolt} bolt @param {(tuple: api.Tuple) => Promise<void> | undefined} start
 */
function serveBolt(bolt, start) {
  session.serve(bolt, "bolt", (/** @type {OneTuple | Tuples} */ message) => {
    if (message.command === "tuples") return startEach(message, start);
    const tuple = new TupleClass(message.id, message.comp, message.stream, message.task, message.tuple);
    if (!tuple.isHeartbeatTuple()) return start(tuple);
    session.stateLink?.checkpoint();
    return bolt.sync();
  });
}

/** @param {Tuples} message @param {(tuple: api.Tuple) => Promise<void> | undefined} start */
async function startEach({ id, comp, stream, task, tuples }, start) {
  const batch = /** @type {InstanceType<typeof import("./batch.js").Batch>} */ (session.dialect);
  for (let at = 0; at < tuples.length; at++) {
    batch.knownId = String(id + at);
    const busy = start(new TupleClass(batch.knownId, comp, stream, task, tuples[at]));
    if (busy) await busy;
    batch.done = id + at;
    session.stateLink?.endCall();
  }
}

/** @param {api.BasicBolt} bolt @param {api.Tuple} tuple */
function startProcess(bolt, tuple) {
  let settled = false;
  /** @param {unknown} [error] */
  const done = (error) => {
    if (settled || lastSettled === tuple) return;
    settled = true;
    if (error) bolt.fail(tuple, error);
    else bolt.ack(tuple);
  };
  try {
    const result = bolt.process(tuple, done);
    if (result instanceof Promise) result.catch((error) => failWith(error, done));
  } catch (error) {
    failWith(error, done);
  }
  session.receipts.deliver();
}

/** @param {unknown} error @param {(error: unknown) => void} done */
function failWith(error, done) {
  session.report(error);
  done(error || new Error("process threw"));
}

module.exports = { BasicBolt, Tuple, serveBolt };
