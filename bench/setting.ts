import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { availableParallelism, cpus, machine, totalmem, type } from "node:os";
import { join } from "node:path";
import { denoPath, stormHome, venvPython } from "../scripts/tools.ts";

/** The hardware and the versions that figures were measured on. */
export function describeSetting(tools: readonly string[]): string {
  const memory = `${Math.round(totalmem() / 2 ** 30)} GiB`;
  const hardware = `${availableParallelism()} cores of ${cpus()[0]?.model}, ${memory}, ${type()} ${machine()}`;
  const versions = [
    `Node ${process.versions.node}`,
    firstLine(venvPython, "--version"),
    `pystorm ${firstLine(venvPython, "-c", "import pystorm; print(pystorm.__version__)")}`,
    ...(tools.includes("deno") ? [`Deno ${firstLine(denoPath, "eval", "console.log(Deno.version.deno)")}`] : []),
    ...(tools.includes("ruby") ? [`Ruby ${firstLine("ruby", "-e", "puts RUBY_VERSION")}`] : []),
    ...(tools.includes("storm") ? [`Storm ${stormVersion()}`, firstLine("java", "--version")] : []),
  ];
  return `${hardware}\n${versions.join(", ")}`;
}

function stormVersion(): string | undefined {
  return /storm-client-([\d.]+)\.jar/.exec(readdirSync(join(stormHome, "lib")).join())?.[1];
}

function firstLine(program: string, ...args: string[]): string | undefined {
  return spawnSync(program, args, { encoding: "utf8" }).stdout.split("\n")[0];
}
