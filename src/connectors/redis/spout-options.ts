import type { TaskContext } from "../../topology/component.ts";

/** How long a read waits at the server. */
export const BLOCK_MS = 1000;
export const MAX_READ = 1000;

/** The same in every run, and another in every topology. */
export function consumerName(given: string | undefined, { config, componentId }: TaskContext): string {
  return given ?? `${config["topology.name"]}:${componentId}`;
}
