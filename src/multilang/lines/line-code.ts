import { boltCode, type HostContext, type HostedCode, spoutCode } from "../../engine/hosting.ts";
import type { ComponentSpec } from "../../topology/spec.ts";
import { commandSpout } from "./command-spout.ts";
import { FilterBolt, type LineOptions } from "./filter-bolt.ts";

/** The code behind a component whose command reads and writes lines. */
export function lineCode(
  { role, shell, streams }: ComponentSpec,
  job: Omit<LineOptions, "log" | "signal" | "format" | "fields">,
): HostedCode {
  const shared = { format: shell?.lines ?? "text", fields: streams[0]?.fields };
  const optionsFor = ({ log, signal, meter: { pids } }: HostContext) => ({ ...job, ...shared, log, signal, pids });
  return role === "spout"
    ? spoutCode((context) => commandSpout(context, optionsFor(context)))
    : boltCode((context) => new FilterBolt(context, optionsFor(context)));
}
