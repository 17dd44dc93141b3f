// What preload.cjs does for `require`, for `import`.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { join } = require("node:path");
const { fileURLToPath, pathToFileURL } = require("node:url");

const ADAPTER = join(__dirname, "../storm/index.js");
const NAMES = ["./storm", "./storm.js", "storm"];
// src/multilang/known-clients.ts has the same.
const STOCK_MARKS = ["Storm.prototype.sendMsgToParent", "Storm.prototype.handleNewTaskId"];
const REPLACING = process.env.SHAMAL_USE_ADAPTERS === "1";

/** Whether the file is Storm's client, and ours is to take its place. @param {string} file */
function isReplaced(file) {
  if (!REPLACING || !/\/storm\.c?js$/.test(file)) return false;
  const text = readFileSync(file, "utf8");
  return STOCK_MARKS.every((mark) => text.includes(mark));
}

/** @typedef {{ url: string }} Resolved */

/** @param {Resolved} resolved @returns {Resolved} */
function choose(resolved) {
  const replaced = REPLACING && resolved.url.startsWith("file:") && isReplaced(fileURLToPath(resolved.url));
  return replaced ? { url: pathToFileURL(ADAPTER).href } : resolved;
}

/** What to try after a name was not resolved. @param {string} name @param {unknown} error */
function nextName(name, error) {
  const missing = /** @type {NodeJS.ErrnoException} */ (error).code === "ERR_MODULE_NOT_FOUND";
  if (!missing || !NAMES.includes(name)) throw error;
  // `import "./storm"` does not find the user's storm.js by itself.
  return name === "./storm" ? "./storm.js" : pathToFileURL(ADAPTER).href;
}

/** @typedef {(name: string, context: object) => Resolved} Next */

/** For `register`. @param {string} name @param {object} context @param {Next} next @returns {Promise<unknown>} */
async function resolve(name, context, next) {
  try {
    return choose(await next(name, context));
  } catch (error) {
    return resolve(nextName(name, error), context, next);
  }
}

/** For `registerHooks`. @param {string} name @param {object} context @param {Next} next @returns {unknown} */
function resolveNow(name, context, next) {
  try {
    return choose(next(name, context));
  } catch (error) {
    return resolveNow(nextName(name, error), context, next);
  }
}

/** Later versions of Node deprecate `register`. */
function hookImports() {
  const { registerHooks } = /** @type {{ registerHooks?(hooks: object): void }} */ (Module);
  if (registerHooks) registerHooks({ resolve: resolveNow });
  else if (process.permission?.has("worker") !== false) Module.register?.(pathToFileURL(__filename));
}

module.exports = { ADAPTER, NAMES, hookImports, isReplaced, resolve };
