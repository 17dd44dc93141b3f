import { existsSync, statSync } from "node:fs";
import { type Packaged, packageTopology } from "../deploy/package.ts";
import { plural } from "../engine/errors.ts";
import { obstaclesToStorm } from "../storm/package/portability.ts";
import type { Loaded } from "../worker/load.ts";
import { EXIT } from "./exit-status.ts";
import { type LoadFlags, loadAndReport, reportProblems } from "./load.ts";
import type { Output } from "./output.ts";
import { printResult } from "./print-result.ts";
import { uncaughtErrors } from "./signals.ts";

export interface PackageFlags extends LoadFlags {
  readonly output?: string;
  readonly resources?: string;
  readonly vendor?: boolean;
}

const NOTHING_TO_VENDOR =
  "--vendor packed no library. Name their list in config shamal.python.requirements or shamal.ruby.gemfile.";

/** `shamal package`. Returns the exit status. */
export async function packageCommand(file: string, flags: PackageFlags, output: Output): Promise<number> {
  output.openLog("info");
  const loaded = await loadAndReport(file, { ...flags, travels: true }, uncaughtErrors(), output);
  if (!loaded) return EXIT.unclean;
  const jar = flags.output ?? `${loaded.blueprint.spec.name.replaceAll("/", "-")}.jar`;
  const mistake = mistakeIn(file, jar, loaded);
  if (mistake) {
    output.error(mistake);
    return EXIT.usage;
  }
  const options = { config: flags.conf, resources: flags.resources, vendor: flags.vendor };
  const packaged = await packageTopology(loaded, jar, options).catch((error) => reportProblems(error, output));
  if (!packaged) return EXIT.unclean;
  if (flags.vendor && packaged.libraries.length === 0) output.problem("warn", { message: NOTHING_TO_VENDOR });
  for (const { message, location } of obstaclesToStorm(loaded.blueprint)) {
    output.problem("warn", { message: `this jar will run on Shamal only: ${message}`, location });
  }
  return printResult(...listing(jar, packaged, loaded));
}

function mistakeIn(file: string, jar: string, { code }: Loaded): string | undefined {
  if (code === "packaged") return `${file} is packaged already. To change it, package its source again.`;
  if (!/\.jar$/i.test(jar)) return `-o is "${jar}", and must name a file that ends in .jar.`;
  const [source, target] = [file, jar].map((path) => (existsSync(path) ? statSync(path) : undefined));
  const isSame = source?.ino === target?.ino && source?.dev === target?.dev;
  return isSame ? `that would overwrite ${file}. Name another file with -o.` : undefined;
}

function listing(jar: string, { files, libraries, leftOut }: Packaged, { blueprint }: Loaded): string[] {
  const natives = [...blueprint.natives.keys()];
  return [
    ...[...files, ...libraries].map(({ name, bytes }) => `${bytes.toLocaleString("en").padStart(13)}  ${name}`),
    ...(natives.length > 0 ? [`Bundled: ${natives.join(", ")}`] : []),
    ...(leftOut.length > 0 ? [`Left out: ${leftOut.join(", ")}`] : []),
    `Wrote ${jar}: ${plural(files.length + libraries.length, "file")}, with adapters and launchers, in ${plural(statSync(jar).size, "byte")}`,
  ];
}
