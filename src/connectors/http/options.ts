import { z } from "zod";
import { duration } from "../../topology/options.ts";
import { isMeantAsReference } from "../../topology/secret-reference.ts";

/** What fits after `Bearer`. */
export const tokenOption = z
  .string()
  .refine((text) => isMeantAsReference(text) || /^[!-~]+$/.test(text), "ASCII text without spaces")
  .optional();

/** A timer that is any longer fires at once. */
export const timeoutOption = duration.refine((ms) => ms > 0 && ms < 2 ** 31, "above zero, and below 24 days");
