import type { Machine } from "../../src/placement/pins.ts";
import type { ConfigSpec, TopologySpec } from "../../src/topology/spec.ts";

/** Those with even numbers have the tag `even`. */
export function machinesOf(count: number, slots: number): Machine[] {
  const ports = Array.from({ length: slots }, (_, index) => 6700 + index);
  return Array.from({ length: count }, (_, n) => ({
    id: `s${n}`,
    host: `host${n}`,
    tags: n % 2 ? [] : ["even"],
    ports,
  }));
}

/** A chain of components c0, c1 and so on. */
export function specOf(
  config: ConfigSpec,
  chain: readonly (readonly [parallelism: number, config?: ConfigSpec])[],
): TopologySpec {
  const components = chain.map(([parallelism, config = {}], index): TopologySpec["components"][number] => ({
    id: `c${index}`,
    role: index === 0 ? "spout" : "bolt",
    shell: { command: ["true"], env: {} },
    streams: [{ id: "default", fields: ["a"], direct: false }],
    inputs: index === 0 ? [] : [{ from: `c${index - 1}`, stream: "default", grouping: { type: "shuffle" } }],
    parallelism,
    config,
  }));
  return { version: 1, name: "t", config, components };
}
