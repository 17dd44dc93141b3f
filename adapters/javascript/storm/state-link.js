// The dialect's `state` capability: keeps `storm.state` and the host in step.
"use strict";

/**
 * @typedef {import("./state-rows.js").Row} Row
 * @typedef {{ command?: string, rows: Row[], cursor: number | null, complete: boolean, ttl: number | null }} Reply
 */

const CHECKPOINT_MS = 20;
const TOO_EARLY = "storm.state was used before run(), when it had not been loaded. Use it in `initialize`, or later.";

class StateLink {
  #rows;
  #batch;
  #readNow;
  #stopRun;
  /** @type {Reply | undefined} */
  #reply;
  #dueMs = 0;

  /**
   * @param {InstanceType<typeof import("./state-rows.js").StateRows>} rows
   * @param {InstanceType<typeof import("./batch.js").Batch>} batch
   * @param {() => void} readNow @param {(reason: string) => never} stopRun
   */
  constructor(rows, batch, readNow, stopRun) {
    this.#rows = rows;
    this.#batch = batch;
    this.#readNow = readNow;
    this.#stopRun = stopRun;
  }

  start() {
    if (this.#rows.isUsed) this.#stopRun(TOO_EARLY);
    const { complete, ttl } = this.#awaitReply();
    this.#rows.start(this, complete, ttl);
    this.#batch.beforeFlush = () => this.checkpoint();
  }

  /** Whether the message was one that cannot wait for its turn. @param {object} received */
  take(received) {
    const message = /** @type {Reply} */ (received);
    if (message.command === "state_rows") this.#rows.admit(message.rows);
    else if (message.command === "state_start" || message.command === "state_page") this.#reply = message;
    else return false;
    return true;
  }

  /** Whether the command, whose turn has come, was about state. @param {unknown} command */
  obey(command) {
    if (/** @type {Reply} */ (command).command !== "state_forget") return false;
    this.checkpoint();
    this.#rows.forget();
    this.#batch.tell('{"command":"state_forgot"}');
    return true;
  }

  /** Sends the changes, which is what makes the acks before them count. None of the script's code may be running. */
  checkpoint() {
    try {
      this.#batch.tell(`{"command":"state_change",${this.#rows.takeChanges()}}`);
    } catch (error) {
      this.#refuse(error);
    }
    this.#dueMs = Date.now() + CHECKPOINT_MS;
  }

  endCall() {
    try {
      this.#rows.endCall();
    } catch (error) {
      this.#refuse(error);
    }
    if (Date.now() >= this.#dueMs) this.checkpoint();
  }

  changed() {
    this.#batch.flushSoon();
  }

  /** @param {string} key As JSON. */
  get(key) {
    return this.#ask(`{"command":"state_get","key":${key}}`).rows;
  }

  *pages() {
    /** @type {number | null} */
    let cursor = null;
    do {
      const page = this.#ask(`{"command":"state_scan","cursor":${cursor}}`);
      cursor = page.cursor;
      yield page.rows;
    } while (cursor !== null);
  }

  /** @param {unknown} error */
  #refuse(error) {
    this.#stopRun(`cannot keep storm.state: ${/** @type {Error} */ (error).message}`);
  }

  /** @param {string} request */
  #ask(request) {
    this.#batch.tell(request);
    return this.#awaitReply();
  }

  #awaitReply() {
    while (!this.#reply) this.#readNow();
    const reply = this.#reply;
    this.#reply = undefined;
    return reply;
  }
}

module.exports = { StateLink };
