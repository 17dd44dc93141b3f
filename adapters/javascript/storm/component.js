// What bolts and spouts share. Methods are enumerable, and constructors callable, as scripts for storm.js expect.
"use strict";

const { inspect } = require("node:util");
const { encode } = require("./encode.js");
const { session } = require("./session.js");

/** @import { EmitDetails } from "./index.js" */
/** @import { Emit } from "./session.js" */

/** @param {number} level */
function logAt(level) {
  return (/** @type {unknown[]} */ ...parts) => session.tell({ command: "log", msg: parts.map(show).join(" "), level });
}

/** @param {unknown} part */
function show(part) {
  if (typeof part === "string") return part;
  try {
    return part instanceof Error || part === undefined ? inspect(part) : encode(part);
  } catch {
    return inspect(part);
  }
}

/** @param {unknown} tuple */
function valuesText(tuple) {
  if (!Array.isArray(tuple)) throw new TypeError(`an emit's tuple must be an array, not ${inspect(tuple)}`);
  return encode(tuple);
}

/**
 * @template {EmitDetails} Details
 * @param {(details: Details) => Emit} emitOf
 */
function componentMethods(emitOf) {
  return {
    /** @param {unknown} _conf @param {unknown} _context @param {() => void} done */
    initialize(_conf, _context, done) {
      done();
    },

    /** @param {Details & { task?: number }} details @param {(taskIds: number[]) => void} [onTaskIds] */
    emit(details, onTaskIds) {
      if (details.task) throw new TypeError(`emit was given the task ${details.task}: call emitDirect instead`);
      session.emit(emitOf(details), onTaskIds);
    },

    /** @param {Details & { task: number }} details */
    emitDirect(details) {
      if (!details.task) throw new TypeError("emitDirect needs a task: pass { tuple, task }");
      session.emit({ ...emitOf(details), task: details.task });
    },

    sync: () => session.tell({ command: "sync" }),
    sendMsgToParent: (/** @type {object} */ message) => session.tell(message),
    log: logAt(2),
    logTrace: logAt(0),
    logDebug: logAt(1),
    logInfo: logAt(2),
    logWarn: logAt(3),
    logError: logAt(4),
  };
}

module.exports = { componentMethods, logAt, valuesText };
