import { type Alias, isAlias, isMap, isScalar, type ParsedNode, parseDocument, type YAMLMap } from "yaml";
import { describe } from "../../topology/describe.ts";
import { type Location, type Problem, refuse } from "../../topology/problem.ts";
import type { YamlEntry, YamlMap, YamlNode } from "./node.ts";
import { scalarValue } from "./scalar.ts";
import { slipInPair, slipInScalar } from "./slips.ts";
import { explainSyntax } from "./syntax-error.ts";

/** Text, with the way back from an offset in it to the file that the user wrote. */
export interface Source {
  readonly text: string;
  locate(offset: number): Location;
  /** The placeholders whose values lie between these offsets. */
  filled(start: number, end: number): string[];
}

const MAX_DEPTH = 64;
/** Roughly the bytes of a document with every alias spelt out. */
const MAX_EXPANDED_SIZE = 16 * 2 ** 20;
const NODE_SIZE = 16;
const PLAIN_TAG = /^tag:yaml\.org,2002:(str|int|float|bool|null|map|seq|binary|timestamp|merge)$/;

/** Reads one YAML 1.1 document. Its first syntax error is thrown; those after it are mostly its echoes. */
export function parseYaml(source: Source, warnings: Problem[]): YamlNode {
  const options = { version: "1.1", intAsBigInt: true, uniqueKeys: false, prettyErrors: false } as const;
  const { contents, errors } = parseDocument(source.text, options);
  const [error] = errors.toSorted((a, b) => a.pos[0] - b.pos[0]);
  if (error) {
    const isTooDeep = error.code === "RESOURCE_EXHAUSTION";
    const reason = isTooDeep
      ? `it is nested deeper than the limit of ${MAX_DEPTH}.`
      : explainSyntax(error, source.text, source.filled);
    refuse(`this is not valid YAML: ${reason}`, source.locate(error.pos[0]));
  }
  return new TreeBuilder(source, warnings).build(contents, 0, 0).node;
}

interface Built {
  readonly node: YamlNode;
  readonly size: number;
  readonly height: number;
}

/** An alias shares its anchor's node and adds only to a count, so a bomb is refused without being expanded. */
class TreeBuilder {
  readonly #source: Source;
  readonly #warnings: Problem[];
  readonly #anchors = new Map<string, Built>();

  constructor(source: Source, warnings: Problem[]) {
    this.#source = source;
    this.#warnings = warnings;
  }

  build(parsed: ParsedNode | null, depth: number, parentOffset: number): Built {
    const offset = parsed?.range?.[0] ?? parentOffset;
    const location = this.#source.locate(offset);
    if (depth > MAX_DEPTH) refuse(`this is nested deeper than the limit of ${MAX_DEPTH}.`, location);
    if (parsed?.tag && !PLAIN_TAG.test(parsed.tag)) {
      const tag = parsed.tag.replace("tag:yaml.org,2002:", "!!");
      refuse(`the YAML tag ${describe(tag)} is not supported. Remove it, or quote the value if it is text.`, location);
    }
    const built = isAlias(parsed) ? this.#follow(parsed.source, location) : this.#convert(parsed, depth, offset);
    if (depth + built.height > MAX_DEPTH) refuse(`aliases nest this deeper than the limit of ${MAX_DEPTH}.`, location);
    if (parsed?.anchor) this.#anchors.set(parsed.anchor, built);
    return built;
  }

  #follow(anchor: string, location: Location): Built {
    const fix = `Define &${anchor} above it, and outside of it; or quote the value if it is text.`;
    return this.#anchors.get(anchor) ?? refuse(`the alias *${anchor} has no anchor. ${fix}`, location);
  }

  #convert(parsed: Exclude<ParsedNode, Alias> | null, depth: number, offset: number): Built {
    const location = this.#source.locate(offset);
    if (parsed === null || isScalar(parsed)) {
      if (parsed) this.#warn(slipInScalar(parsed, this.#source.text), location);
      const [text, value] = parsed ? [parsed.source, scalarValue(parsed)] : ["", null];
      return { node: { kind: "scalar", text, value, location }, size: NODE_SIZE + text.length, height: 0 };
    }
    let [size, height] = [NODE_SIZE, 0];
    const child = (item: ParsedNode | null) => {
      const built = this.build(item, depth + 1, offset);
      [size, height] = [size + built.size, Math.max(height, built.height + 1)];
      if (size > MAX_EXPANDED_SIZE) refuse("aliases expand this beyond the limit of 16 MiB.", location);
      return built.node;
    };
    const node: YamlNode = isMap(parsed)
      ? { kind: "map", entries: this.#entries(parsed, child), location }
      : { kind: "list", items: parsed.items.map(child), location };
    return { node, size, height };
  }

  #entries(map: YAMLMap.Parsed, child: (item: ParsedNode | null) => YamlNode): YamlMap["entries"] {
    const own = new Map<string, YamlEntry>();
    const merged = new Map<string, YamlEntry>();
    for (const pair of map.items) {
      const [key, value] = [child(pair.key), child(pair.value)];
      const { location } = key;
      if (key.kind !== "scalar") refuse(`a key must be text, not a ${key.kind}. Quote it.`, location);
      if (isScalar(pair.key) && pair.key.type === "PLAIN" && key.text === "<<") {
        for (const [name, entry] of mergedEntries(value)) if (!merged.has(name)) merged.set(name, entry);
        continue;
      }
      const earlier = own.get(key.text)?.location.line;
      if (earlier)
        this.#warn(`${describe(key.text)} is repeated, so its value on line ${earlier} is ignored.`, location);
      this.#warn(slipInPair(pair), location);
      own.set(key.text, { value, location });
    }
    return merged.size === 0 ? own : new Map([...merged, ...own]);
  }

  #warn(message: string | undefined, location: Location): void {
    if (message) this.#warnings.push({ message, location });
  }
}

function mergedEntries(value: YamlNode): [string, YamlEntry][] {
  return (value.kind === "list" ? value.items : [value]).flatMap((source) =>
    source.kind === "map" ? [...source.entries] : refuse('"<<" merges a map, or a list of maps.', source.location),
  );
}
