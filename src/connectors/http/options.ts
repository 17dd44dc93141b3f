import { z } from "zod";
import { MAX_TIMER_MS } from "../../engine/clock.ts";
import { duration } from "../../topology/options.ts";
import { isMeantAsReference } from "../../topology/secret-reference.ts";

/** What fits after `Bearer`. */
export const tokenOption = z
  .string()
  .refine((text) => isMeantAsReference(text) || /^[!-~]+$/.test(text), "ASCII text without spaces")
  .optional();

export const timeoutOption = duration.refine((ms) => ms > 0 && ms <= MAX_TIMER_MS, "above zero, and below 24 days");
