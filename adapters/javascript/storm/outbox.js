// The batched dialect's items, in memory that two threads share. The script's thread adds them, and sends them when
// its event loop is free. While it is not, the other thread sends them, so a slow `process` holds nothing back.
"use strict";

const { END, writeAll } = require("./wire.js");

const BATCH_BYTES = 32 * 1024;
const HOLD_MS = 5;
/** Few, since the thread of each lightly loaded child would otherwise never rest. */
const QUIET_ROUNDS = 2;
/** Up to this length, copying by hand is quicker than a call into Node. */
const SHORT_ITEM = 48;
const [COMMA, OPEN, CLOSE] = [0x2c, 0x5b, 0x5d];
const PUNCTUATION_BYTES = 4;
const CLOSING = Buffer.from(`]}${END}`);

// The shared integers. Items lie between START and STOP, each with a comma in front.
const [LOCK, START, STOP, PARKED, NAP] = [0, 1, 2, 3, 4];
const STATE_BYTES = 32;

class Outbox {
  #fd;
  #state;
  #bytes;
  #stop = 0;
  #sentDone = 0;

  /** @param {number} fd */
  constructor(fd, memory = new SharedArrayBuffer(STATE_BYTES + BATCH_BYTES)) {
    this.#fd = fd;
    this.memory = memory;
    this.#state = new Int32Array(memory, 0, STATE_BYTES / 4);
    this.#bytes = Buffer.from(memory, STATE_BYTES);
  }

  /** Whether an item of this length is sure to fit. A UTF-16 unit takes up to three bytes. @param {number} length */
  fits(length) {
    return this.#stop + 3 * length + PUNCTUATION_BYTES < BATCH_BYTES;
  }

  /** @param {string} item */
  add(item) {
    this.#bytes[this.#stop] = COMMA;
    this.#publish(this.#copy(item, this.#stop + 1));
  }

  /** The item `[first,second]`, without the cost of joining its parts. @param {string} first @param {string} second */
  addPair(first, second) {
    const bytes = this.#bytes;
    bytes[this.#stop] = COMMA;
    bytes[this.#stop + 1] = OPEN;
    const middle = this.#copy(first, this.#stop + 2);
    bytes[middle] = COMMA;
    const end = this.#copy(second, middle + 1);
    bytes[end] = CLOSE;
    this.#publish(end + 1);
  }

  /** Sends what is left, then `last` if given, and starts afresh. @param {number} done @param {string} [last] */
  flush(done, last) {
    this.#lock();
    try {
      if (last !== undefined || this.#pending || done !== this.#sentDone) this.#send(`"done":${done},`, last);
      this.#sentDone = done;
      this.#stop = 0;
      Atomics.store(this.#state, START, 0);
      Atomics.store(this.#state, STOP, 0);
    } finally {
      this.#release(LOCK);
    }
  }

  /** The other thread's life. After a quiet while it waits for the next item, so an idle child uses no CPU. */
  watch() {
    for (let quiet = 0; ; quiet++) {
      Atomics.wait(this.#state, NAP, 0, HOLD_MS);
      if (this.#pending) {
        quiet = 0;
        this.#lock();
        if (this.#pending) this.#send("");
        this.#release(LOCK);
      } else if (quiet >= QUIET_ROUNDS) {
        quiet = 0;
        Atomics.store(this.#state, PARKED, 1);
        if (!this.#pending) Atomics.wait(this.#state, PARKED, 1);
      }
    }
  }

  /** Returns where the text ends. @param {string} text @param {number} start */
  #copy(text, start) {
    const bytes = this.#bytes;
    if (text.length > SHORT_ITEM) return start + bytes.write(text, start);
    for (let at = 0; at < text.length; at++) {
      const unit = text.charCodeAt(at);
      if (unit > 0x7f) return start + bytes.write(text, start);
      bytes[start + at] = unit;
    }
    return start + text.length;
  }

  /** @param {number} stop */
  #publish(stop) {
    this.#stop = stop;
    Atomics.store(this.#state, STOP, stop);
    if (Atomics.load(this.#state, PARKED) === 1) this.#release(PARKED);
  }

  get #pending() {
    return Atomics.load(this.#state, START) !== Atomics.load(this.#state, STOP);
  }

  /** @param {string} members @param {string} [last] */
  #send(members, last) {
    const stop = Atomics.load(this.#state, STOP);
    const items = this.#bytes.subarray(Atomics.exchange(this.#state, START, stop) + 1, stop);
    const parts = [Buffer.from(`{"command":"batch",${members}"items":[`), items];
    if (last !== undefined) parts.push(Buffer.from(items.length > 0 ? `,${last}` : last));
    writeAll(this.#fd, Buffer.concat([...parts, CLOSING]));
  }

  #lock() {
    while (Atomics.exchange(this.#state, LOCK, 1) === 1) Atomics.wait(this.#state, LOCK, 1);
  }

  /** @param {number} flag */
  #release(flag) {
    Atomics.store(this.#state, flag, 0);
    Atomics.notify(this.#state, flag);
  }
}

module.exports = { Outbox };
