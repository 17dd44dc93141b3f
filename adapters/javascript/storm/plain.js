"use strict";

const { encode } = require("./encode.js");
const { writeFrame } = require("./wire.js");

/** @import { Emit } from "./session.js" */
/** @import { Receipt } from "./receipts.js" */

/** Says everything in plain multilang. */
class Plain {
  /** What is said before the pid, which Storm must have first. @type {string[] | undefined} */
  #early = [];
  /** @type {Receipt[]} */
  #awaited = [];

  /** Sends the answer to the handshake, unless that has been done. @param {string} answer */
  greet(answer) {
    if (!this.#early) return;
    for (const text of [answer, ...this.#early]) writeFrame(text);
    this.#early = undefined;
  }

  /** @param {Emit} emit @param {Receipt} [receipt] To be given the task ids. */
  emit({ values, anchors, id, stream, task }, receipt) {
    const others = encode({ anchors, stream, task, need_task_ids: receipt ? undefined : false }).slice(1, -1);
    this.tell(`{"command":"emit","tuple":${values}${id ? `,"id":${id}` : ""}${others && `,${others}`}}`);
    if (receipt) this.#awaited.push(receipt);
  }

  /** @param {string} id */
  ack(id) {
    this.tell(encode({ command: "ack", id }));
  }

  /** @param {string} text */
  tell(text) {
    if (this.#early) this.#early.push(text);
    else writeFrame(text);
  }

  /** @param {number[][]} routes */
  takeRoutes([taskIds]) {
    const receipt = this.#awaited.shift();
    if (receipt) receipt.taskIds = taskIds;
  }

  flush() {}
}

module.exports = { Plain };
