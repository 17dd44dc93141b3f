const UNIT_MS: Readonly<Record<string, number>> = { ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

export const DURATION = /^\s*(\d+(?:\.\d+)?)\s*(ms|s|m|h|d)\s*$/i;
export const A_DURATION = 'a duration with a unit (ms, s, m, h or d), such as "30s"';

/** NaN for text that is no duration. */
export function durationMs(text: string): number {
  const [, amount, unit = ""] = DURATION.exec(text) ?? [];
  return Math.round(Number(amount) * (UNIT_MS[unit.toLowerCase()] as number));
}
