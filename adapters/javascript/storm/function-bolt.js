"use strict";

const { inspect } = require("node:util");
const { BasicBolt, serveBolt } = require("./bolt.js");
const { logAt } = require("./component.js");
const { Fields } = require("./fields.js");
const { session } = require("./session.js");

/** @import * as api from "./index.js" */

const log = logAt(2);

/** @param {(fields: object, call: api.Call) => unknown} process @param {api.BoltOptions} options */
function bolt(process, { concurrency = 1, tick } = {}) {
  if (typeof process !== "function") throw new TypeError(`storm.bolt needs a function, not ${inspect(process)}`);
  if (!(concurrency >= 1))
    throw new RangeError(`storm.bolt's concurrency must be 1 or more, not ${inspect(concurrency)}`);
  /** @type {api.BasicBolt} */
  const component = Object.create(BasicBolt.prototype);
  /** @type {{ conf: api.Conf, context: api.Context, fields: InstanceType<typeof Fields> }} */
  let setup;
  let running = 0;
  let onRoom = () => {};

  component.initialize = (conf, context, done) => {
    setup = { conf, context, fields: new Fields(context) };
    const { absent, known } = setup.fields.absentFrom(process);
    if (absent.length > 0) {
      const fix = "Rename it, or give it a default";
      throw new TypeError(`the function takes ${absent.join(", ")}, but its inputs have [${known.join(", ")}]. ${fix}`);
    }
    done();
  };

  /** Returns a promise only if the call is still going on. @param {api.Tuple} tuple */
  function call(tuple) {
    const { conf, context, fields } = setup;
    const anchors = [tuple.id];
    /** @type {api.Call["emit"]} */
    const emit = (item, to) =>
      session.emit({ values: fields.valuesText(item, to?.stream), anchors, stream: to?.stream, task: to?.task });
    const tools = { conf, context, tuple, emit, log };
    return emitAll(tuple.isTickTuple() ? tick?.(tools) : process(fields.named(tuple), tools), emit);
  }

  /** @param {api.Tuple} tuple @param {unknown} error */
  function failWith(tuple, error) {
    session.report(error);
    component.fail(tuple);
  }

  /** @param {api.Tuple} tuple @param {Promise<void>} busy */
  async function follow(tuple, busy) {
    try {
      await busy;
      component.ack(tuple);
    } catch (error) {
      failWith(tuple, error);
    }
    running--;
    onRoom();
  }

  serveBolt(component, (tuple) => {
    try {
      const busy = call(tuple);
      if (!busy) return void component.ack(tuple);
      running++;
      void follow(tuple, busy);
    } catch (error) {
      failWith(tuple, error);
    }
    if (running < concurrency) return undefined;
    return new Promise((resolve) => {
      onRoom = resolve;
    });
  });
}

/**
 * Emits what a function returned, or what a generator yields.
 * @param {unknown} result @param {(item: unknown) => void} emit
 * @returns {Promise<void> | undefined}
 */
function emitAll(result, emit) {
  if (result === undefined || result === null) return undefined;
  const object = /** @type {Promise<unknown> & Generator & AsyncGenerator} */ (Object(result));
  if (typeof object.then === "function") return Promise.resolve(object).then((value) => emitAll(value, emit));
  if (Symbol.asyncIterator in object) return emitEach(object, emit);
  const items = typeof (/** @type {Generator} */ (object).next) === "function" ? object : [result];
  for (const item of items) emit(item);
  return undefined;
}

/** @param {AsyncIterable<unknown>} items @param {(item: unknown) => void} emit */
async function emitEach(items, emit) {
  for await (const item of items) emit(item);
}

module.exports = { bolt };
