// How Storm's UI spells times and averages.
import { ALL_TIME } from "../../storm/nimbus/cluster-structs.ts";

/** Storm's windows, in seconds. */
export const WINDOWS = ["600", "10800", "86400", ALL_TIME] as const;

export function secsOf(window: string): number {
  return window === ALL_TIME ? Number.POSITIVE_INFINITY : Number(window);
}

export function prettyWindow(window: string): string {
  return window === ALL_TIME ? "All time" : prettySecs(Number(window));
}

/** Such as `3h 0m 5s`. */
export function prettySecs(secs: number): string {
  const amounts = [secs / 86_400, (secs / 3600) % 24, (secs / 60) % 60, secs % 60].map(Math.floor);
  const parts = amounts.map((amount, index) => `${amount}${"dhms"[index]}`);
  return parts.slice(amounts.findIndex((amount) => amount > 0)).join(" ");
}

export function uptimeKeys(secs: number) {
  return { uptime: prettySecs(secs), uptimeSeconds: Math.floor(secs) };
}

export function decimalText(value = 0): string {
  return value.toFixed(3);
}
