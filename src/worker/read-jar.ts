import { writeFileSync } from "node:fs";
import { join, posix } from "node:path";
import { quoteWord } from "../multilang/diagnosis.ts";
import { Reaper } from "../multilang/reaper.ts";
import { makeScratchFolder } from "../multilang/scratch-folder.ts";
import { fluxFilesAmong } from "../storm/jar/flux-in-jar.ts";
import { adviceFor, FLUX_CLASS } from "../storm/jar/java-main.ts";
import { RESOURCES, unpackJar } from "../storm/jar/unpack-jar.ts";
import { MANIFEST } from "../storm/package/manifest.ts";
import { openPackage } from "../storm/package/open-package.ts";
import { IGNORE_FILE } from "../storm/package/resource-files.ts";
import { fileFault } from "../storm/text-file.ts";
import { describe } from "../topology/describe.ts";
import { type Problem, refuse } from "../topology/problem.ts";
import { nearest, suggest } from "../topology/suggest.ts";
import { shamal } from "./public-api.ts";
import { type ReadOptions, readYaml, refuseFilters, type Written } from "./read-source.ts";

export interface JarOptions extends ReadOptions {
  /** The class that `storm jar` would run. */
  readonly mainClass?: string | undefined;
  /** The Flux file. Default: the jar's only topology. */
  readonly flux?: string | undefined;
  /** Whether `flux` and `filter` name files in the jar. Unset: each does if the jar has it. */
  readonly inJar?: boolean | undefined;
}

/** The paths that reading a Flux topology needs. */
export interface FluxFiles {
  readonly yaml: string;
  readonly filter: string | undefined;
  readonly resources: string;
  readonly classpath: string;
}

/** A jar that is unpacked in a temporary folder, until it is released or the process ends. */
export class OpenJar {
  readonly #file: string;
  readonly #folder = makeScratchFolder("jar");
  readonly #reaper = new Reaper(this.#folder);
  #names: readonly string[] = [];

  constructor(file: string) {
    this.#file = file;
  }

  async read(options: JarOptions): Promise<Written> {
    const file = this.#file;
    const { mainClass, flux, config = {} } = options;
    await this.#unpack(options);
    const resources = join(this.#folder, RESOURCES);
    if (mainClass !== undefined && mainClass !== FLUX_CLASS) this.#refuseClass(mainClass);
    if (flux === undefined && this.#isPackaged()) {
      refuseFilters(file, options, "This jar's topology was read when it was packaged.");
      return { blueprint: await openPackage(resources, config, shamal), resources, code: "packaged" };
    }
    // Whoever built the jar chose its files, so packaging it again leaves none out.
    writeFileSync(join(this.#folder, IGNORE_FILE), "!*\n");
    const { yaml, filter, classpath } = this.#fluxFiles(options);
    return readYaml(yaml, { ...options, filter }, resources, classpath);
  }

  /** In place of `read`, for one who reads the Flux file in a way of their own. */
  async findFlux(options: JarOptions): Promise<FluxFiles> {
    await this.#unpack(options);
    return this.#fluxFiles(options);
  }

  /** Names a file by its place in the jar, as Java does, since the temporary one will be gone. */
  shown({ message, location }: Problem): Problem {
    const inJar = (text: string) => text.replaceAll(`${this.#folder}/`, () => `${this.#file}!/`);
    return { message: inJar(message), location: location && { ...location, file: inJar(location.file) } };
  }

  release(): void {
    this.#reaper.close();
  }

  async #unpack({ flux = "", filter = "" }: JarOptions): Promise<void> {
    const file = this.#file;
    const fault = fileFault(file);
    if (fault) refuse(`this file ${fault}`, { file });
    this.#names = await unpackJar(file, this.#folder, [flux, filter].map(entryName));
  }

  #fluxFiles({ flux, filter, inJar }: JarOptions): FluxFiles {
    return {
      yaml: flux === undefined ? this.#onlyTopology() : this.#find(flux, inJar),
      filter: filter && this.#find(filter, inJar),
      resources: join(this.#folder, RESOURCES),
      classpath: this.#folder,
    };
  }

  #isPackaged(): boolean {
    return this.#names.includes(`${RESOURCES}/${MANIFEST}`);
  }

  #find(path: string, inJar: boolean | undefined): string {
    const name = entryName(path);
    const isThere = this.#names.includes(name);
    if (isThere && inJar !== false) return join(this.#folder, name);
    if (inJar) {
      const others = this.#names.filter((each) => posix.extname(each) === posix.extname(name));
      const hint = fileFault(path) ? suggest(name, others) : "To read the one on disk, leave out --resource.";
      refuse(`there is no ${describe(name)} in this jar. ${hint}`, { file: this.#file });
    }
    if (isThere && fileFault(path)) refuse("this file is in the jar, not on disk. Add --resource.", { file: path });
    return path;
  }

  #onlyTopology(): string {
    const [only, ...others] = fluxFilesAmong(this.#names, this.#folder);
    const file = this.#file;
    if (only === undefined) {
      refuse(`this jar holds no Flux file, and Java cannot run here. ${this.#advice()}`, { file });
    }
    if (others.length === 0) return join(this.#folder, only);
    const list = [only, ...others].sort().map(quoteWord).join(", ");
    return refuse(`this jar holds several topologies: ${list}. Choose one with --topology NAME.`, { file });
  }

  #refuseClass(mainClass: string): never {
    const isFlux = nearest(mainClass, [FLUX_CLASS]) || /(^|\.)flux$/i.test(mainClass);
    const advice = isFlux ? `Did you mean ${FLUX_CLASS}?` : this.#advice();
    refuse(`the main class ${describe(mainClass)} is Java, which cannot run here. ${advice}`, { file: this.#file });
  }

  #advice(): string {
    if (this.#isPackaged()) return `This jar needs no class: shamal run ${quoteWord(this.#file)}`;
    return adviceFor(this.#file, this.#names, this.#folder);
  }
}

function entryName(path: string): string {
  return posix.normalize(path).replace(/^\//, "");
}
