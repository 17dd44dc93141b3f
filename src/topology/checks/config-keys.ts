import { isPlainObject } from "../describe.ts";
import { isSettingKey, SETTINGS } from "../settings.ts";
import { nearest } from "../suggest.ts";

const KEYS = Object.keys(SETTINGS);
/** Storm's own, and one letter from a setting. */
const LOOKALIKES = ["drpc.https.port"];
const UNIT = /\.(s|secs?|seconds|ms|millis)$/;

/**
 * The setting that an unknown key misspells. Config is open to Storm's other keys and to the user's own, so the match
 * is tight. The part that many keys share, `topology.`, earns no allowance.
 */
export function misspeltSetting(key: string): string | undefined {
  if (LOOKALIKES.includes(key)) return undefined;
  const dotted = key.trim().toLowerCase().replace(/[-_ ]/g, ".");
  const distinctLength = dotted.length - dotted.indexOf(".") - 1;
  return (
    nearest(dotted, KEYS, distinctLength <= 7 ? 1 : 2) ??
    KEYS.find((setting) => UNIT.test(setting) && setting.replace(UNIT, "") === dotted.replace(UNIT, ""))
  );
}

/** Every key under `shamal.` is ours, so a looser match does no harm there. */
export function nearestSetting(key: string): string | undefined {
  return misspeltSetting(key) ?? nearest(key, KEYS);
}

/** The setting that a key of the user's may stand for: written without its prefix, or nested instead of dotted. */
export function disguisedSetting(key: string, value: unknown): string | undefined {
  const prefixed = key.includes(".") ? [`topology.${key}`, `shamal.${key}`] : [];
  return [...prefixed, ...dottedKeys(key, value)].find(isSettingKey);
}

function dottedKeys(prefix: string, value: unknown): string[] {
  if (!isPlainObject(value) || !KEYS.some((setting) => setting.startsWith(`${prefix}.`))) return [prefix];
  return Object.entries(value).flatMap(([key, item]) => dottedKeys(`${prefix}.${key}`, item));
}
