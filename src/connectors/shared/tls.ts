import { readFileSync } from "node:fs";
import type { ConnectionOptions } from "node:tls";
import { z } from "zod";
import { StartError } from "../../engine/errors.ts";
import { reasonOf } from "./retry.ts";

const pem = z.string().min(1).optional();

export const tlsOption = z
  .union(
    [
      z.boolean(),
      z.strictObject({
        ca: pem.describe("The authorities to trust in place of the usual ones: a PEM file, or its text."),
        cert: pem.describe("The client's certificate: a PEM file, or its text."),
        key: pem.describe("The client's private key: a PEM file, or its text as a secret."),
        passphrase: z.string().optional().describe("Unlocks `key`."),
        servername: z
          .string()
          .optional()
          .describe("The name that the server's certificate must have, if not its host's."),
        verify: z.boolean().default(true).describe("When false, any certificate is accepted, an impostor's too."),
      }),
    ],
    { error: "true, false, or a map of ca, cert, key, passphrase, servername and verify" },
  )
  .optional()
  .describe("Encrypts the connection.");

/** What `tls.connect` takes; undefined for a plain connection. It reads files, so it belongs in a task. */
export function tlsSettings(option: z.output<typeof tlsOption>): ConnectionOptions | undefined {
  if (typeof option !== "object") return option ? {} : undefined;
  const { verify, passphrase, servername } = option;
  const pems = (["ca", "cert", "key"] as const).flatMap((name) =>
    option[name] ? [[name, read(name, option[name])]] : [],
  );
  return {
    ...Object.fromEntries(pems),
    ...(passphrase !== undefined && { passphrase }),
    ...(servername !== undefined && { servername }),
    rejectUnauthorized: verify,
  };
}

function read(name: string, fileOrText: string): string {
  try {
    return fileOrText.includes("-----BEGIN ") ? fileOrText : readFileSync(fileOrText, "utf8");
  } catch (cause) {
    throw new StartError(`the option "tls.${name}" must be PEM text or a file that can be read: ${reasonOf(cause)}`);
  }
}
