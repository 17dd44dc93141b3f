import { describe, isPlainObject } from "./describe.ts";
import type { ComponentSpec } from "./spec.ts";

const MAKERS = {
  spout: "spout(), iterableSpout() or shellSpout()",
  bolt: "bolt(), basicBolt() or shellBolt()",
};

/** Why `candidate` cannot define a component in this role, as the rest of a sentence about it. */
export function definitionFault(candidate: unknown, role: ComponentSpec["role"]): string | undefined {
  const fix = `Make it with ${MAKERS[role]}.`;
  if (!isPlainObject(candidate) || !Array.isArray(candidate.streams) || !(candidate.shell || candidate.code)) {
    return `is ${describe(candidate)}, not a ${role}. ${fix}`;
  }
  return candidate.role === role
    ? (candidate.fault as string | undefined)
    : `is a ${role === "spout" ? "bolt" : "spout"}, not a ${role}. ${fix}`;
}
