import { percent } from "../core/format.ts";
import type { Tone } from "./badge.tsx";

const NEARLY_FULL = 0.85;

/** By default it warns as it fills. */
export function Meter({ share, label = percent(share), tone }: { share: number; label?: string; tone?: Tone }) {
  return (
    <span class="meter" data-tone={tone ?? (share >= NEARLY_FULL ? "warn" : "accent")}>
      <span class="track">
        <span style={{ width: percent(Math.min(share, 1)) }} />
      </span>
      <span>{label}</span>
    </span>
  );
}
