import { rmSync } from "node:fs";
import process from "node:process";
import { isFolder } from "../../multilang/launch.ts";
import { entriesAt } from "../../storm/jar/folder-entries.ts";
import { writeJar } from "../../storm/jar/write-jar.ts";
import { STORM_VERSION } from "../../storm/version.ts";
import { EXIT } from "../exit-status.ts";
import type { Output } from "../output.ts";

/** Where sparse copies `src/` to, and where its project.clj has jars go. */
const [RESOURCES, TARGET] = ["_resources", "_build"];
// Relative and plain, since sparse puts a jar's path into a shell command unquoted.
const [JAR, UBERJAR] = [`${TARGET}/topology.jar`, `${TARGET}/topology-standalone.jar`];

const TASKS = new Map<string, () => string | Promise<string>>([
  ["clean", clean],
  ["deps :tree", () => ` [org.apache.storm/storm-core "${STORM_VERSION}"]\n`],
  ["jar", () => pack(JAR)],
  ["uberjar", () => pack(UBERJAR)],
]);

/** Does the few tasks that sparse asks of Leiningen. Returns the exit status. */
export async function lein(words: readonly string[], output: Output): Promise<number> {
  const name = words.join(" ");
  const task = TASKS.get(name);
  if (!task) {
    const known = [...TASKS.keys()].join(", ");
    output.error(`this lein is Shamal's stand-in, and cannot do "${name}". It does what sparse needs: ${known}.`);
    return EXIT.usage;
  }
  try {
    process.stdout.write(await task());
    return EXIT.clean;
  } catch (error) {
    output.error(`lein ${name} failed: ${(error as Error).message}`);
    return EXIT.unclean;
  }
}

function clean(): string {
  for (const jar of [JAR, UBERJAR]) rmSync(jar, { force: true });
  return "";
}

async function pack(jar: string): Promise<string> {
  if (!isFolder(RESOURCES)) throw new Error(`there is no ${RESOURCES} folder to pack. Use sparse jar, which makes it.`);
  await writeJar(jar, entriesAt(RESOURCES));
  return `Created ${jar}\n`;
}
