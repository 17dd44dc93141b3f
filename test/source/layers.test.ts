// Holds src/ to the table of layers in docs/development.md, which is their only declaration.
import { readFileSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";

const SRC = fileURLToPath(new URL("../../src", import.meta.url));
const read = (path) => readFileSync(join(SRC, path), "utf8");

const table = read("../docs/development.md").split("## Layout")[1].split("\n## ")[0];
/** Lowest first. */
const LAYERS = [...table.matchAll(/^\| (`.*?) \|/gm)].flatMap(([, cell]) => cell.match(/[\w.-]+/g));
const layerOf = (path) => path.split("/")[0];

/** Static, dynamic, bare and type imports, and re-exports. */
const IMPORT = /\b(?:from|import|require)\s*\(?\s*["`]([^"`\n]+)["`]/g;
const FILES = globSync("**/*.ts", { cwd: SRC });
const codeOf = (file) => read(file).replace(/^\s*(\/\/|\/\*\*|\* ).*/gm, "");
const IMPORTS = FILES.flatMap((file) => [...codeOf(file).matchAll(IMPORT)].map(([, name]) => ({ file, name })));

/** The path in src/ that an import leads to. Undefined for another package. */
function targetOf({ file, name }) {
  if (name.startsWith(".")) return join(dirname(file), name);
  return /^shamal(\/|$)/.test(name) ? join(name.slice("shamal/".length), "index.ts") : undefined;
}

const shown = ({ file, name }) => `${file} imports ${name}`;

test("the table names each part of src/ once", () => {
  expect(LAYERS.toSorted()).toEqual([...new Set(FILES.map(layerOf))].sort());
});

test("imports go only down the layers, but for the one that hands the public API to users' modules", () => {
  const strays = IMPORTS.filter((each) => {
    const target = targetOf(each);
    const allowed = LAYERS.slice(0, LAYERS.indexOf(layerOf(each.file)) + 1);
    return target !== undefined && !allowed.includes(layerOf(target));
  });
  expect(strays.map(shown)).toEqual(["worker/public-api.ts imports ../index.ts"]);
});

test("the engine imports no module of Node's", () => {
  expect(IMPORTS.filter(({ file, name }) => layerOf(file) === "engine" && isBuiltin(name)).map(shown)).toEqual([]);
});
