import { resolve } from "node:path";
import { inScratchFolder } from "../multilang/scratch-folder.ts";
import { RESOURCES } from "../storm/jar/unpack-jar.ts";
import { type JarEntry, writeJar } from "../storm/jar/write-jar.ts";
import { bundleServer } from "../storm/package/bundle.ts";
import { isServed, launchFiles } from "../storm/package/launchers.ts";
import { CODE_BUNDLE, encodeManifest, MANIFEST, needsLibraries, OWN_FOLDER } from "../storm/package/manifest.ts";
import { relocate } from "../storm/package/relocate.ts";
import { collectResources, type ResourceFiles } from "../storm/package/resource-files.ts";
import { refuse } from "../topology/problem.ts";
import type { ConfigSpec, TopologySpec } from "../topology/spec.ts";
import type { Loaded } from "../worker/load.ts";
import { nativeCodeOf } from "./native-code.ts";
import { packLibraries } from "./packed-libraries.ts";
import { refuseSecretFiles } from "./secret-files.ts";

export interface PackageOptions {
  /** What the topology was loaded with. */
  readonly config?: ConfigSpec | undefined;
  readonly resources?: string | undefined;
  /** Whether the libraries themselves go into the jar, and not only their lists. */
  readonly vendor?: boolean | undefined;
}

export interface Packaged extends ResourceFiles {
  /** As the jar holds it. */
  readonly spec: TopologySpec;
  /** What `packLibraries` added. */
  readonly libraries: ResourceFiles["files"];
}

/** Writes a jar that runs on Shamal and on Apache Storm. Rejects with an `InvalidTopologyError`. */
export async function packageTopology(loaded: Loaded, jar: string, options: PackageOptions): Promise<Packaged> {
  const { blueprint } = loaded;
  const resources = resolve(options.resources ?? loaded.defaultResources);
  const { files, leftOut } = await collectResources(resources, resolve(jar));
  refuseSecretFiles(blueprint, files);
  const components = relocate(blueprint, resources, files);
  const { builtins, bundle } = await nativeCodeOf(loaded, resources);
  return inScratchFolder("libraries", async (scratch) => {
    const libraries = await packLibraries(loaded, resources, scratch, options.vendor ?? false);
    const spec = { ...blueprint.spec, components, config: { ...blueprint.spec.config, ...libraries.config } };
    const given = { ...options.config, ...libraries.config };
    const code = { builtins, hasCode: bundle !== undefined, entryPoints: bundle?.entryPoints ?? [] };
    const entries: JarEntry[] = [
      {
        name: MANIFEST,
        content: encodeManifest({ spec, given, ...code, filled: blueprint.filled ?? {}, trident: blueprint.trident }),
      },
      ...files,
      ...libraries.files,
      ...launchFiles(spec, files),
      ...(bundle ? [{ name: CODE_BUNDLE, content: bundle.content }] : []),
      ...(components.some(isServed)
        ? [{ name: `${OWN_FOLDER}/serve.mjs`, content: await bundleServer(needsLibraries(code)) }]
        : []),
    ];
    await writeJar(jar, [
      { name: "META-INF/MANIFEST.MF", content: "Manifest-Version: 1.0\r\nCreated-By: Shamal\r\n\r\n" },
      ...entries.map((entry) => ({ ...entry, name: `${RESOURCES}/${entry.name}` })),
    ]).catch(({ code, message }) => refuse(`this jar cannot be written (${code ?? message}).`, { file: jar }));
    return { spec, files, leftOut, libraries: libraries.files };
  });
}
