import type { ComponentSpec, TopologySpec } from "../topology/spec.ts";

/** The DRPC function whose requests a spout emits. */
export function functionOf({ config }: ComponentSpec): string | undefined {
  return (config["shamal.drpc.function"] ?? undefined) as string | undefined;
}

export function functionsOf({ components }: TopologySpec): string[] {
  return [...new Set(components.flatMap((component) => functionOf(component) ?? []))];
}
