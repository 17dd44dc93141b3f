import { readdirSync, readFileSync, statSync } from "node:fs";
import { dirname, extname, join, resolve } from "node:path";
import { attempt } from "./attempt.ts";
import { isFile, type Launch } from "./launch.ts";

const SCRIPT = /\.(py|rb|[cm]?[jt]s|sh|bash|pl|pm|php|lua|r|awk|jq)$/i;
const COMPILED = /\.(go|rs|c|cc|cpp|h|hpp|zig|java|kt|scala|hs|ml|swift|cs|ts)$/;
const BUILD_PRODUCTS = /^(\.|(node_modules|target|build|dist|vendor)$)/;
const IMPORT_LINE = /^\s*(from|\.) .*|.*\b(import|require|require_relative|source|load|use)\b.*/gm;
const MAX_SCRIPT_BYTES = 2 ** 20;
const MAX_FILES = 2000;

/**
 * The files whose saving changes what a command runs: the scripts that it names, and the files near them that they
 * import. Data files are left out, since a child may write to those.
 */
export function sourcesOf({ command, cwd }: Launch, isBuilt: boolean): string[] {
  if (isBuilt) return compiledSourcesIn(cwd, []);
  const named = command.flatMap((word, index) => {
    if (SCRIPT.test(word) || (index === 0 && word.includes("/"))) return [resolve(cwd, word)];
    const classModule = /(^|\/)streamparse_run$/.test(command[0] ?? "") && /(\S+)\.\w+$/.exec(word)?.[1];
    if (classModule) return modulePaths(classModule, cwd, ".py");
    return command[index - 1] === "-m" ? modulePaths(word, cwd, ".py") : [];
  });
  const found = new Set(named.filter(isFile));
  for (const file of found) {
    if (found.size < MAX_FILES) for (const imported of importsOf(file, cwd)) found.add(imported);
  }
  return [...found];
}

/** Any word on a line that imports may be a module. A wrong guess costs one needless swap. */
function importsOf(file: string, cwd: string): string[] {
  const lines = textOf(file).match(IMPORT_LINE) ?? [];
  const words = new Set(lines.flatMap((line) => wordsOf(line)));
  const folders = [...new Set([dirname(file), cwd])];
  return [...words]
    .flatMap((word) => folders.flatMap((folder) => modulePaths(word, folder, extname(file))))
    .filter(isFile);
}

function wordsOf(line: string): string[] {
  const words = line.match(/[\p{L}\p{N}_./-]+/gu) ?? [];
  const [, parent] = /^\s*from (\S+) import/.exec(line) ?? [];
  return parent ? [...words, ...words.map((word) => `${parent}.${word}`)] : words;
}

function modulePaths(word: string, folder: string, extension: string): string[] {
  const path = resolve(folder, word);
  if (extension !== ".py")
    return [path, path + extension, join(path, `index${extension}`)].filter(
      (each) => SCRIPT.test(each) && !each.endsWith(".py"),
    );
  const stem = join(folder, ...word.split("."));
  return [`${stem}.py`, join(stem, "__init__.py"), join(stem, "__main__.py")];
}

function compiledSourcesIn(folder: string, found: string[]): string[] {
  for (const entry of attempt(() => readdirSync(folder, { withFileTypes: true }), [])) {
    if (found.length >= MAX_FILES || BUILD_PRODUCTS.test(entry.name)) continue;
    if (entry.isDirectory()) compiledSourcesIn(join(folder, entry.name), found);
    else if (COMPILED.test(entry.name)) found.push(join(folder, entry.name));
  }
  return found;
}

export function textOf(file: string): string {
  return attempt(() => (statSync(file).size <= MAX_SCRIPT_BYTES ? readFileSync(file, "utf8") : ""), "");
}
