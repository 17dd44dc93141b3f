import { dirname, extname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type BuildFailure, type BuildOptions, build, type Message, type Plugin } from "esbuild";
import { InvalidTopologyError, type Problem } from "../../topology/problem.ts";
import { ENTRY_POINTS } from "../entry-points.ts";
import { OWN_FOLDER } from "./manifest.ts";
import { apiKey } from "./open-package.ts";

const SHARED = {
  bundle: true,
  write: false,
  platform: "node",
  format: "esm",
  target: "node20",
  logLevel: "silent",
  keepNames: true,
} as const satisfies BuildOptions;

/** Bundled CommonJS calls `require` for Node's own modules. */
const REQUIRE =
  'import * as __shamalModule from "node:module";\nvar require = __shamalModule.createRequire(import.meta.url);';

export interface Bundle {
  readonly content: Uint8Array;
  /** What it imports of Shamal, beside `shamal` itself. */
  readonly entryPoints: readonly string[];
}

/**
 * One ES module of the user's code and its npm dependencies. `entry` is its source, which imports from `home`, the
 * user's main module. Rejects with an `InvalidTopologyError`.
 */
export async function bundleCode(entry: string, home: string, resources: string): Promise<Bundle> {
  // Code finds its data files from its own place, so it is told the one that it had beside the resources.
  const place = relative(join(resources, OWN_FOLDER), home).split("/").map(encodeURIComponent).join("/");
  const banner = [
    REQUIRE,
    'import * as __shamalUrl from "node:url";',
    `var __shamalHome = new URL(${JSON.stringify(place)}, import.meta.url).href;`,
    "var __shamalFile = __shamalUrl.fileURLToPath(__shamalHome);",
    'var __shamalFolder = __shamalFile.slice(0, __shamalFile.lastIndexOf("/"));',
  ];
  const define = {
    "import.meta.url": "__shamalHome",
    "import.meta.filename": "__shamalFile",
    "import.meta.dirname": "__shamalFolder",
    __filename: "__shamalFile",
    __dirname: "__shamalFolder",
  };
  const folder = dirname(home);
  const stdin = { contents: entry, resolveDir: folder };
  const entryPoints = new Set<string>();
  try {
    const content = await bundle({
      stdin,
      absWorkingDir: folder,
      banner: { js: banner.join("\n") },
      define,
      plugins: [hostsApi(entryPoints)],
    });
    return { content, entryPoints: [...entryPoints].sort() };
  } catch (error) {
    const { errors } = error as Partial<BuildFailure>;
    if (!errors) throw error;
    throw new InvalidTopologyError(errors.map((message) => problemOf(message, folder)));
  }
}

/** The program that runs a packaged component as a multilang child: Shamal's engine, without its front ends. */
export function bundleServer(hasLibraries: boolean): Promise<Uint8Array> {
  const here = fileURLToPath(import.meta.url);
  const sources = resolve(here, "../../..");
  const entryPoints = [join(sources, "cli", `serve-packaged${extname(here)}`)];
  return bundle({
    entryPoints,
    absWorkingDir: sources,
    minifyWhitespace: true,
    banner: { js: REQUIRE },
    plugins: [withoutLazyParts(hasLibraries, sources)],
  });
}

async function bundle(options: BuildOptions): Promise<Uint8Array> {
  const { outputFiles } = await build({ ...options, ...SHARED });
  return outputFiles[0]?.contents as Uint8Array;
}

const hostsApi = (used: Set<string>): Plugin => ({
  name: "shamal",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: new RegExp(`^(${["shamal", ...Object.keys(ENTRY_POINTS)].join("|")})$`) }, ({ path }) => {
      if (path !== "shamal") used.add(path);
      return { path, namespace: "host" };
    });
    onLoad({ filter: /./, namespace: "host" }, ({ path }) => ({
      contents: `module.exports = globalThis[Symbol.for(${JSON.stringify(apiKey(path))})];`,
    }));
  },
});

/** The modules whose lazy imports lead to built-ins and entry points. */
const LIBRARIES = /^(storm\/(catalog|entry-points)\.|(connectors|trident|windowing)\/)/;

const withoutLazyParts = (hasLibraries: boolean, sources: string): Plugin => ({
  name: "lazy-parts",
  setup(build) {
    build.onResolve({ filter: /./ }, async ({ kind, importer, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      if (!hasLibraries || !LIBRARIES.test(relative(sources, importer))) return { external: true };
      // A client library that is not installed is missed only by a component that loads it.
      const { errors } = await build.resolve(path, { kind: "import-statement", resolveDir });
      return errors.length > 0 ? { external: true } : undefined;
    });
  },
});

function problemOf({ text, location }: Message, folder: string): Problem {
  const fix = text.includes('".node"') ? " A native addon cannot travel: run this component as a command." : "";
  return {
    message: `this cannot be bundled: ${text}.${fix}`,
    location: location
      ? { file: resolve(folder, location.file), line: location.line, column: location.column + 1 }
      : undefined,
  };
}
