import type { Blueprint } from "../topology/blueprint.ts";
import { describe } from "../topology/describe.ts";
import type { Exact } from "../values/value.ts";
import type { FluxScope } from "./module-export.ts";
import { loadSource } from "./trident-catalog.ts";
import { buildDeclared } from "./trident-declared.ts";
import { type DeclaredStream, streamSchema } from "./trident-schema.ts";
import type { YamlList, YamlMap, YamlNode } from "./yaml/node.ts";
import { readOptions } from "./yaml-options.ts";

/** Reads the items of the section `trident`. Undefined if one has the wrong shape, which the reader is told. */
export async function readTrident(nodes: readonly YamlNode[], scope: FluxScope): Promise<Blueprint | undefined> {
  const streams: DeclaredStream[] = [];
  for (const node of nodes) {
    const stream = await readStream(node, scope);
    if (stream) streams.push(stream);
  }
  if (streams.length < nodes.length) return undefined;
  const blueprint = await buildDeclared(streams, (stream, step) => {
    const node = nodes[stream] as YamlMap;
    const steps = node.entries.get("steps")?.value as YamlList;
    return (step === undefined ? node : (steps.items[step] as YamlNode)).location;
  });
  return { ...blueprint, trident: streams as Exact };
}

async function readStream(written: YamlNode, { reader, filler }: FluxScope): Promise<DeclaredStream | undefined> {
  const node = filler.fill(written);
  const subject = (path: string) => (path ? `${describe(path)} of a Trident stream` : "a Trident stream");
  const stream = node && readOptions(streamSchema, node, subject, reader)?.given;
  const source = stream?.source === undefined ? undefined : await loadSource(stream.source);
  if (!source) return stream;
  const empty: YamlMap = { kind: "map", entries: new Map(), location: written.location };
  const given = (stream?.options && (node as YamlMap).entries.get("options")?.value) ?? empty;
  const option = (path: string) =>
    `${path ? `option ${describe(path)}` : '"options"'} of source "${source.about.name}"`;
  const options = readOptions(source.about.options, given, option, reader)?.given;
  return options === undefined ? undefined : { ...stream, options: options as DeclaredStream["options"] };
}
