// Loaded into each Node child through NODE_OPTIONS. Where a script asks for `storm` and Node finds none, it gets Shamal's.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");

const ADAPTER = join(__dirname, "../storm/index.js");
const NAMES = ["./storm", "./storm.js", "storm"];
const IMPORTS = /^\s*(import[\s{*"']|export\s)|\bimport\(/m;

// Node 20 has no public hook for `require`.
const loader = /** @type {{ _findPath(name: string, ...rest: unknown[]): string | false }} */ (
  /** @type {unknown} */ (Module)
);
const findPath = loader._findPath;
loader._findPath = (name, ...rest) => findPath.call(loader, name, ...rest) || (NAMES.includes(name) && ADAPTER);

function entryImports() {
  try {
    return IMPORTS.test(readFileSync(require.resolve(process.argv[1]), "utf8"));
  } catch {
    return false;
  }
}

// The hook for `import` costs a thread, which a CommonJS script is spared.
if (entryImports() && require("node:worker_threads").isMainThread) {
  const data = { names: NAMES, adapter: pathToFileURL(ADAPTER).href };
  Module.register?.(pathToFileURL(join(__dirname, "import-hook.mjs")), { data });
}
