// Loaded into each Node child through NODE_OPTIONS. Where a script asks for `storm` and Node finds none, it gets ours.
// Under --use-adapters it also gets ours where Node finds Storm's.
"use strict";

const { readFileSync } = require("node:fs");
const Module = require("node:module");

const IMPORTS = /^\s*(import[\s{*"']|export\s)|\bimport\(/m;

// Deno reads NODE_OPTIONS too, and may not be allowed to read our files.
if (!process.versions.deno) {
  const { ADAPTER, NAMES, hookImports, isReplaced } = require("./hooks.cjs");
  // Node 20 has no public hook for `require`.
  const loader = /** @type {{ _findPath(name: string, ...rest: unknown[]): string | false }} */ (
    /** @type {unknown} */ (Module)
  );
  const findPath = loader._findPath;
  loader._findPath = (name, ...rest) => {
    const file = findPath.call(loader, name, ...rest);
    return (file ? isReplaced(file) : NAMES.includes(name)) ? ADAPTER : file;
  };
  // Its hook for `import` costs a thread, which a CommonJS script is spared.
  if (entryImports() && require("node:worker_threads").isMainThread) hookImports();
}

function entryImports() {
  try {
    return IMPORTS.test(readFileSync(require.resolve(process.argv[1]), "utf8"));
  } catch {
    return false;
  }
}
