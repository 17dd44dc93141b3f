// Bundles web/ into dist/ui/web/, with the licences of the packages that end up in it.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
const outdir = join(root, "dist/ui/web");

const { metafile } = await build({
  absWorkingDir: root,
  entryPoints: { app: "web/main.tsx", index: "web/index.html", icon: "web/icon.svg" },
  outdir,
  bundle: true,
  minify: true,
  target: "es2022",
  loader: { ".html": "copy", ".svg": "copy", ".woff2": "binary" },
  banner: { js: "/*! The licences of bundled code are in licences.txt. */" },
  metafile: true,
});

const folders = Object.keys(metafile.inputs).flatMap((path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(folders)].sort().map((folder) => {
  const read = (file) => readFileSync(join(root, folder, file), "utf8");
  const { name, version } = JSON.parse(read("package.json"));
  return `== ${name} ${version} ==\n\n${read("LICENSE")}`;
});
writeFileSync(join(outdir, "licences.txt"), licences.join("\n"));
