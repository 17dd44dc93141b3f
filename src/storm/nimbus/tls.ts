import { readFileSync } from "node:fs";
import type { SecureContext } from "node:tls";
import { checkedSecureContext } from "../../transport/secure-context.ts";
import { NimbusError } from "./errors.ts";
import type { ClientAccess } from "./settings.ts";

/** Throws a `NimbusError` if the files are not what they should be. */
export function secureContextOf({ tls }: ClientAccess): SecureContext | undefined {
  if (!tls) return undefined;
  const files = Object.entries(tls).filter((entry): entry is [string, string] => Boolean(entry[1]));
  try {
    return checkedSecureContext(Object.fromEntries(files.map(([role, path]) => [role, readFileSync(path, "utf8")])));
  } catch (error) {
    throw new NimbusError(
      `cannot set up TLS from ${files.map(([, path]) => path).join(", ")}: ${(error as Error).message}.`,
    );
  }
}
