import { posix } from "node:path";
import manifest from "../../package.json" with { type: "json" };

/** The modules in package.json's `exports`: the name to import, and the source, from the project's folder. */
export const ENTRY_POINTS = Object.entries(manifest.exports)
  .filter(([path]) => !path.endsWith(".json"))
  .map(([path, target]) => ({
    name: posix.join(manifest.name, path),
    source: target.default.replace(/^\.\/dist\/(.*)\.js$/, "src/$1.ts"),
  }));
