import { maskValue } from "../secrets/mask.ts";
import { parseReference } from "../topology/secret-reference.ts";
import type { ConfigSpec } from "../topology/spec.ts";
import { sourceOf } from "../values/admit.ts";
import { preview } from "../values/json-encode.ts";
import { type Entry, type Exact, ExactNumber, entriesOf, objectFromEntries } from "../values/value.ts";
import type { ConfigView } from "./views.ts";

const MASK = "***";
const MAX_SHOWN_LENGTH = 4000;
const SECRET_KEY =
  /passw|passphrase|(^|[^a-z])(pass|pwd)$|secret|token|credential|(api|access|private).?key|jaas|auth\.payload|authorization/i;
const PASSWORD_IN_URL = /(:\/\/[^\s:/@]*:)[^\s/]+(?=@)/g;
const PASSWORD_IN_TEXT = /((?:password|passwd|pwd|secret|token|api.?key)=)[^\s&;]+/gi;
const PASSWORD_IN_JSON = /((?:password|passwd|pwd|secret|token|api.?key)"\s*:\s*")(?:[^"\\]|\\.)+/gi;
const PASSWORD_IN_HEADER = /((?:authorization|api-key|token):\s*(?:(?:bearer|basic)\s+)?)[^\s"']+/gi;
const PASSWORDS = [PASSWORD_IN_URL, PASSWORD_IN_TEXT, PASSWORD_IN_JSON, PASSWORD_IN_HEADER];

/** Hides what was given as a secret, and also what only looks like one, since people do write passwords into config. */
export function maskedConfig(config: ConfigSpec): ConfigSpec {
  return Object.fromEntries(
    Object.entries(config).map(([key, value]) => [key, masked(maskValue(value), SECRET_KEY.test(key))]),
  );
}

export function configView(config: ConfigSpec): ConfigView {
  const entries = Object.entries(maskedConfig(config)).sort(([a], [b]) => (a < b ? -1 : 1));
  return Object.fromEntries(entries.map(([key, value]) => [key, preview(value, MAX_SHOWN_LENGTH)]));
}

/** A command line, whose secrets follow their options. */
export function maskedCommand(words: readonly string[]): string[] {
  const isSecretOption = (word = "") => /^--?[\w.-]+$/.test(word) && SECRET_KEY.test(word);
  return words.map((word, index) => {
    if (isSecretOption(words[index - 1])) return masked(maskValue(word), true) as string;
    const [, option, value = ""] = /^([^=]+)=(.+)$/s.exec(word) ?? [];
    return isSecretOption(option)
      ? `${option}=${masked(maskValue(value), true)}`
      : (masked(maskValue(word), false) as string);
  });
}

function masked(value: Exact, isSecret: boolean): Exact {
  if (value === null || typeof value === "boolean") return value;
  // A reference only says where the secret is.
  if (typeof value === "string" && parseReference(value)) return value;
  if (typeof value === "string" && !isSecret)
    return PASSWORDS.reduce((text, pattern) => text.replace(pattern, `$1${MASK}`), value);
  if (typeof value !== "object" || value instanceof ExactNumber || value instanceof Uint8Array)
    return isSecret ? MASK : value;
  const exact = (sourceOf(value) ?? value) as object;
  if (Array.isArray(exact)) return exact.map((item) => masked(item, isSecret));
  return objectFromEntries(
    entriesOf(exact).map(([key, item]): Entry => [key, masked(item, isSecret || SECRET_KEY.test(key))]),
  );
}
