"use strict";

const { inspect } = require("node:util");
const { logAt } = require("./component.js");
const { Fields } = require("./fields.js");
const { session } = require("./session.js");
const { Spout } = require("./spout.js");

/** @import * as api from "./index.js" */
/** @typedef {{ id: number, values: string, failures: number, dueMs: number }} Delivery */

/** The pause before each replay of one item. The last is repeated. */
const REPLAY_DELAYS_MS = [100, 200, 400, 800, 1600, 3200, 6400, 10_000];
/** Reading pauses at this many, or a bolt that fails everything would pull the whole source into memory. */
const MAX_WAITING_REPLAYS = 10_000;
/** How long a turn waits for the source. A read that takes longer goes on beside verdicts and replays. */
const PATIENCE_MS = 2;

/** Tracks each item of a source, replays those that fail, and finishes when all are acked. */
class IterableSpout extends /** @type {typeof api.Spout} */ (/** @type {unknown} */ (Spout)) {
  #source;
  /** @type {Iterator<unknown> | AsyncIterator<unknown>} */
  #iterator = [].values();
  #fields = new Fields({});
  /** @type {Map<unknown, Delivery>} */
  #unacked = new Map();
  /** A queue for each delay, so each is in order of time. @type {Delivery[][]} */
  #replays = REPLAY_DELAYS_MS.map(() => []);
  #waitingReplays = 0;
  #lastId = 0;
  /** An item that has been read and not emitted, as JSON. @type {string | undefined} */
  #arrived;
  #reading = false;
  #exhausted = false;
  /** Ends the `nextTuple` that waits for the source. @type {(() => void) | undefined} */
  #waiter;
  /** @type {NodeJS.Timeout | undefined} */
  #timer;

  /** @param {api.SpoutSource} source */
  constructor(source) {
    super();
    this.#source = source;
  }

  /** @param {api.Conf} conf @param {api.Context} context @param {() => void} done */
  async initialize(conf, context, done) {
    const given = this.#source;
    const source = await (typeof given === "function" ? given({ conf, context, log: logAt(2) }) : given);
    const iterable = /** @type {Partial<AsyncIterable<unknown> & Iterable<unknown>>} */ (Object(source));
    const iterator = iterable[Symbol.asyncIterator]?.() ?? iterable[Symbol.iterator]?.();
    if (!iterator)
      throw new TypeError(`storm.spout needs an iterable, or a function that gives one, not ${inspect(source)}`);
    this.#iterator = iterator;
    this.#fields = new Fields(context);
    done();
  }

  /** @param {() => void} done */
  nextTuple(done) {
    if (this.#replay() || this.#emitArrived() || this.#waitingReplays >= MAX_WAITING_REPLAYS) return done();
    if (this.#exhausted) {
      if (this.#unacked.size === 0) session.finish();
      return done();
    }
    this.#waiter = done;
    this.#timer ??= setTimeout(() => {
      this.#timer = undefined;
      this.#stopWaiting();
    }, PATIENCE_MS);
    if (!this.#reading) void this.#read();
  }

  /** @param {() => void} done */
  deactivate(done) {
    this.#emitArrived();
    done();
  }

  /** @param {unknown} id @param {() => void} done */
  ack(id, done) {
    this.#unacked.delete(id);
    done();
  }

  /** @param {unknown} id @param {() => void} done */
  fail(id, done) {
    const delivery = this.#unacked.get(id);
    if (delivery) {
      const step = Math.min(delivery.failures++, REPLAY_DELAYS_MS.length - 1);
      delivery.dueMs = performance.now() + REPLAY_DELAYS_MS[step];
      this.#replays[step].push(delivery);
      this.#waitingReplays++;
    }
    done();
  }

  async #read() {
    this.#reading = true;
    try {
      const { done, value } = await this.#iterator.next();
      if (done) this.#exhausted = true;
      else this.#arrived = this.#fields.valuesText(value);
    } catch (error) {
      // A restart would read the source from its beginning, and repeat every item.
      session.abort(error);
      process.exit(1);
    }
    this.#reading = false;
    if (this.#waiter) this.#emitArrived();
    this.#stopWaiting();
  }

  #stopWaiting() {
    this.#waiter?.();
    this.#waiter = undefined;
  }

  #emitArrived() {
    if (this.#arrived === undefined) return false;
    const delivery = { id: ++this.#lastId, values: this.#arrived, failures: 0, dueMs: 0 };
    this.#arrived = undefined;
    this.#unacked.set(delivery.id, delivery);
    return send(delivery);
  }

  #replay() {
    if (this.#waitingReplays === 0) return false;
    const now = performance.now();
    const delivery = this.#replays.find((queue) => queue[0]?.dueMs <= now)?.shift();
    if (!delivery) return false;
    this.#waitingReplays--;
    return send(delivery);
  }
}

/** @param {Delivery} delivery */
function send({ id, values }) {
  session.emit({ values, id: String(id) });
  return true;
}

/** @param {api.SpoutSource} source */
function spout(source) {
  new IterableSpout(source).run();
}

module.exports = { spout };
