"use strict";

const { join } = require("node:path");
const { encode } = require("./encode.js");
const { Outbox } = require("./outbox.js");
const { claimOutput } = require("./wire.js");

/** @import { Emit } from "./session.js" */
/** @import { Receipt } from "./receipts.js" */

/** The host remembers the task ids of the last 4,096 emits. */
const MAX_UNASKED_EMITS = 4000;
const TUPLE_ID = /^[1-9]\d*$/;

/** Says everything in the batched dialect. */
class Batch {
  /** The last tuple that was started. */
  done = 0;
  /** An id that is known to be one of the host's: the latest. */
  knownId = "1";
  /** Called before each flush of the event loop's, when no code of the script's is running. */
  beforeFlush = () => {};
  #outbox;
  #sendSamples;
  #emits = 0;
  #flushDue = false;
  /** The receipts whose task ids are yet to be asked for, by their emit's distance from `#firstUnasked`. @type {Receipt[]} */
  #unasked = [];
  #firstUnasked = 0;
  /** The same for each request that has no reply yet. @type {Receipt[][]} */
  #asked = [];

  /** @param {() => void} sendSamples */
  constructor(sendSamples) {
    this.#sendSamples = sendSamples;
    const fd = claimOutput();
    this.#outbox = new Outbox(fd);
    startThread({ fd, memory: this.#outbox.memory });
  }

  /** @param {Emit} emit @param {Receipt} [receipt] To be given the task ids. */
  emit({ values, anchors, id, stream, task }, receipt) {
    const link = anchors === undefined ? (id ?? "null") : this.#anchorsText(anchors);
    const rest = stream === undefined && task === undefined ? values : `${values},${encode(stream)},${encode(task)}`;
    if (receipt) {
      if (this.#unasked.length === 0) this.#firstUnasked = this.#emits;
      this.#unasked[this.#emits - this.#firstUnasked] = receipt;
    }
    if (this.#outbox.fits(link.length + rest.length)) this.#outbox.addPair(link, rest);
    else this.tell(`[${link},${rest}]`);
    this.flushSoon();
    if (++this.#emits - this.#firstUnasked >= MAX_UNASKED_EMITS && this.#unasked.length > 0) this.flush();
  }

  /** @param {string} id */
  ack(id) {
    const item = this.#isTupleId(id) ? id : encode({ command: "ack", id });
    if (this.#outbox.fits(item.length)) this.#outbox.add(item);
    else this.tell(item);
    this.flushSoon();
  }

  /** Sends at once, so that a log line is not lost with a process that crashes next. @param {string} text */
  tell(text) {
    this.#outbox.flush(this.done, text);
  }

  /** @param {number[][]} routes */
  takeRoutes(routes) {
    this.#asked.shift()?.forEach((receipt, at) => {
      receipt.taskIds = routes[at];
    });
  }

  /** One request covers every emit since the last. */
  flush() {
    if (this.#unasked.length === 0) return this.#outbox.flush(this.done);
    this.#asked.push(this.#unasked);
    this.#unasked = [];
    this.tell(`{"command":"task_ids","from":${this.#firstUnasked}}`);
  }

  flushSoon() {
    if (this.#flushDue) return;
    this.#flushDue = true;
    setImmediate(() => {
      this.#flushDue = false;
      this.#sendSamples();
      this.beforeFlush();
      this.flush();
    });
  }

  /** @param {readonly string[]} anchors */
  #anchorsText(anchors) {
    return anchors.length === 1 && this.#isTupleId(anchors[0]) ? anchors[0] : encode(anchors);
  }

  /** @param {unknown} id */
  #isTupleId(id) {
    return id === this.knownId || (typeof id === "string" && TUPLE_ID.test(id));
  }
}

/** @param {object} workerData */
function startThread(workerData) {
  const warn = (/** @type {unknown} */ error) =>
    console.error(`storm: output will wait for this script's event loop, since no thread could start: ${error}`);
  try {
    const { Worker } = require("node:worker_threads");
    // With no options or environment, the user's preloads do not run a second time.
    new Worker(join(__dirname, "outbox-thread.js"), { workerData, execArgv: [], env: {} }).on("error", warn).unref();
  } catch (error) {
    warn(error);
  }
}

module.exports = { Batch };
