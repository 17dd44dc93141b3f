import type { Role } from "../../engine/insight/findings.ts";

/** Each follows the name of a task. */
export const ROLE_TEXTS: Readonly<Record<Role, string>> = {
  failed: "failed it",
  threw: "threw an error on it",
  faulted: "lost it to an error or a crash",
  lost: "had been sent it when the link to its worker broke",
  held: "held it, and had neither acked nor failed it",
  queued: "had it in its queue, and had not begun on it",
  unsaved: "had acked it, and was still saving its state",
  unsent: "had not been sent it: its worker was out of reach, or had no room",
  sent: "had been sent it, and its worker did not say more",
};

export function durationText(ms: number): string {
  if (ms >= 1000) return `${(ms / 1000).toFixed(1)} s`;
  return ms >= 0.1 ? `${ms.toFixed(ms < 10 ? 1 : 0)} ms` : `${(1000 * ms).toFixed(ms < 0.01 ? 1 : 0)} µs`;
}
