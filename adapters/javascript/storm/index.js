// Spouts and bolts in JavaScript, with the API of Apache Storm's storm.js. index.d.ts describes it.
"use strict";

const { BasicBolt, Tuple } = require("./bolt.js");
const { bolt } = require("./function-bolt.js");
const { spout } = require("./iterable-spout.js");
const { session } = require("./session.js");
const { Spout } = require("./spout.js");
const { State } = require("./state.js");
const { claimOutput, onPipes } = require("./wire.js");

// A script may print before it calls `run`. A unit test or a REPL keeps its stdout.
if (onPipes()) claimOutput();

const state = new State(session.rows);

/** @type {import("./index.js").Metrics} */
const metrics = {
  count: (name, by = 1) => session.measure("counter", name, by),
  gauge: (name, value) => session.measure("gauge", name, value),
  histogram: (name, value) => session.measure("histogram", name, value),
};

function finish() {
  session.finish();
}

/** @param {unknown} reason */
function abort(reason) {
  session.abort(reason);
}

module.exports = { BasicBolt, Spout, Tuple, abort, bolt, finish, metrics, spout, state };
