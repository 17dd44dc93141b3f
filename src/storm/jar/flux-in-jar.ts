import { join } from "node:path";
import { textOf } from "../../multilang/sources.ts";

/** Which of an unpacked jar's files are whole Flux topologies, and not parts that another includes. */
export function fluxFilesAmong(names: readonly string[], folder: string): string[] {
  const texts = new Map(
    names.filter((name) => /\.ya?ml$/i.test(name)).map((name) => [name, textOf(join(folder, name))]),
  );
  const flux = [...texts].filter(([, text]) => /^\uFEFF?["']?(spouts|includes|topologySource)["']?\s*:/m.test(text));
  const included = new Set(flux.flatMap(([, text]) => text.replace(/#.*/g, "").match(/[^\s"'/[,]+\.ya?ml\b/gi) ?? []));
  return flux.map(([name]) => name).filter((name) => !included.has(name.slice(name.lastIndexOf("/") + 1)));
}
