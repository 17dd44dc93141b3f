// This process's conversation with its host. It keeps all state out of the user's objects.
"use strict";

const { writeFileSync } = require("node:fs");
const { join } = require("node:path");
const { inspect } = require("node:util");
const { Batch } = require("./batch.js");
const { decode } = require("./decode.js");
const { encode } = require("./encode.js");
const { Plain } = require("./plain.js");
const { Receipts } = require("./receipts.js");
const { Samples } = require("./samples.js");
const { StateLink } = require("./state-link.js");
const { StateRows } = require("./state-rows.js");
const { claimOutput, readFrames } = require("./wire.js");

/** @import { Component, Conf, Context } from "./index.js" */

/**
 * @typedef {object} Emit
 * @property {string} values As JSON.
 * @property {readonly string[]} [anchors] A bolt's.
 * @property {string} [id] A spout's, as JSON.
 * @property {string} [stream]
 * @property {number} [task]
 *
 * @typedef {{ conf: Conf, context: Context, pidDir: string, shamal?: { capabilities: string[] } }} Handshake
 */

const CAPABILITIES = ["batch", "state"];
/** After the end of input, the time that work in progress has, if timers or sockets keep the process alive. */
const LINGER_MS = 1000;
const MAX_SAMPLES = 4096;

class Session {
  #plain = new Plain();
  /** @type {InstanceType<typeof Plain | typeof Batch>} */
  dialect = this.#plain;
  receipts = new Receipts();
  rows = new StateRows();
  /** Set if the bolt has state. @type {InstanceType<typeof StateLink> | undefined} */
  stateLink;
  emits = 0;
  finished = false;
  #hostIsShamal = false;
  #samples = new Samples();
  #role = "";
  #greet = () => {};
  /** @type {unknown[]} */
  #commands = [];
  #onCommand = () => {};
  #readNow = () => {};

  /**
   * Talks to the host until it leaves. `obey` is given one command at a time.
   * @template Command
   * @param {Component} component @param {"bolt" | "spout"} role @param {(command: Command) => unknown} obey
   */
  serve(component, role, obey) {
    this.#role = role;
    claimOutput();
    process.on("uncaughtExceptionMonitor", (error) => this.report(error));
    process.on("exit", () => {
      this.#greet();
      this.#sendSamples();
      this.dialect.flush();
    });
    this.#readNow = readFrames(
      (frames) => this.#receive(frames),
      () => setTimeout(() => process.exit(), LINGER_MS).unref(),
    );
    this.#converse(component, /** @type {(command: unknown) => unknown} */ (obey)).catch((error) => {
      this.report(error);
      process.exit(1);
    });
  }

  /** @param {Emit} emit @param {(taskIds: number[]) => void} [callback] */
  emit(emit, callback) {
    const receipt = callback && this.receipts.prepare(callback);
    this.dialect.emit(emit, receipt?.taskIds ? undefined : receipt);
    this.emits++;
    if (receipt) this.receipts.add(receipt);
  }

  /** @param {object} message */
  tell(message) {
    this.dialect.tell(encode(message));
  }

  /** @param {import("./samples.js").Kind} kind @param {string} name @param {unknown} value */
  measure(kind, name, value) {
    this.#samples.add(kind, name, value);
    const { size } = this.#samples;
    if (!this.#hostIsShamal) {
      // Some are kept, since the handshake may be yet to come.
      if (size >= MAX_SAMPLES) this.#samples.take();
    } else if (this.dialect instanceof Batch && size < MAX_SAMPLES) {
      this.dialect.flushSoon();
    } else {
      this.#sendSamples();
    }
  }

  #sendSamples = () => {
    if (!this.#hostIsShamal || this.#samples.size === 0) return;
    const texts = this.#samples.take().map((message) => encode(message));
    // In one batch with the acks, so that a tuple that is done has been counted.
    for (const text of this.dialect instanceof Batch ? [texts.join(",")] : texts) this.dialect.tell(text);
  };

  finish() {
    if (this.#hostIsShamal && !this.finished) this.tell({ command: "finish" });
    this.finished = true;
  }

  /** @param {unknown} reason */
  abort(reason) {
    this.tell({ command: this.#hostIsShamal ? "abort" : "error", msg: describe(reason) });
  }

  /** @param {unknown} error */
  report(error) {
    this.tell({ command: "error", msg: describe(error) });
  }

  /** @param {Component} component @param {(command: unknown) => unknown} obey */
  async #converse(component, obey) {
    await this.#arrival();
    await this.#shakeHands(component, /** @type {Handshake} */ (this.#commands.shift()));
    for (;;) {
      await this.#arrival();
      for (const command of this.#commands.splice(0)) {
        const busy = this.stateLink?.obey(command) ? undefined : obey(command);
        if (busy) await busy;
      }
      if (this.dialect instanceof Batch) this.dialect.flushSoon();
    }
  }

  /** @returns {Promise<void> | undefined} */
  #arrival() {
    if (this.#commands.length > 0) return undefined;
    return new Promise((resolve) => {
      this.#onCommand = resolve;
    });
  }

  /** @param {Component} component @param {Handshake} handshake */
  async #shakeHands(component, { conf, context, pidDir, shamal }) {
    const capabilities = CAPABILITIES.filter((name) => shamal?.capabilities.includes(name));
    const acceptance = capabilities.includes("batch") ? { version: 1, capabilities } : undefined;
    this.#hostIsShamal = shamal !== undefined;
    writeFileSync(join(pidDir, String(process.pid)), "");
    const answer = { pid: process.pid, role: shamal && this.#role, shamal: acceptance };
    this.#greet = () => this.#plain.greet(encode(answer));
    // Storm's timeout starts at the pid, so there it follows `initialize`. Shamal has a timeout for starting.
    if (this.#hostIsShamal) this.#greet();
    if (acceptance) this.dialect = new Batch(this.#sendSamples);
    if (this.dialect instanceof Batch && capabilities.includes("state")) {
      this.stateLink = new StateLink(this.rows, this.dialect, this.#readNow, this.#stopRun);
      this.stateLink.start();
    } else {
      this.rows.refuseUse(this.#stopRun);
    }
    this.#sendSamples();
    await new Promise((done, reject) => {
      Promise.resolve(component.initialize(conf, context, () => done(undefined))).catch(reject);
    });
    this.#greet();
  }

  /** For a mistake that a restart would only repeat. @param {string} reason @returns {never} */
  #stopRun = (reason) => {
    this.abort(reason);
    return process.exit(1);
  };

  /** It runs no code of the script's, which may be in the middle of a call. @param {string[]} frames */
  #receive(frames) {
    for (const frame of frames) this.#sort(decode(frame));
  }

  /** @param {unknown} received */
  #sort(received) {
    const message = /** @type {number[] | { command?: string, tasks: number[][] }} */ (received);
    if (Array.isArray(message)) {
      this.#plain.takeRoutes([message]);
      queueMicrotask(() => this.receipts.deliver());
    } else if (message.command === "task_ids") {
      this.dialect.takeRoutes(message.tasks);
      queueMicrotask(() => this.receipts.deliver());
    } else if (!this.stateLink?.take(message)) {
      this.#commands.push(message);
      this.#onCommand();
    }
  }
}

/** An error with its stack and its cause, less this library's own frames. @param {unknown} error */
function describe(error) {
  if (typeof error === "string") return error;
  const lines = inspect(error).split("\n");
  const isOurs = (/** @type {string} */ line) => /^\s+at /.test(line) && line.includes(join(__dirname, "/"));
  // The stack's last line also opens the braces around the error's properties.
  return lines.flatMap((line) => (!isOurs(line) ? line : line.endsWith("{") ? "{" : [])).join("\n");
}

module.exports = { session: new Session() };
