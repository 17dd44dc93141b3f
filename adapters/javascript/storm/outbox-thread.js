"use strict";

const { workerData } = require("node:worker_threads");
const { Outbox } = require("./outbox.js");

new Outbox(workerData.fd, workerData.memory).watch();
