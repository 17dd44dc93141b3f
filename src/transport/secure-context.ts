import { createPrivateKey, X509Certificate } from "node:crypto";
import { createSecureContext, type SecureContext, type SecureContextOptions } from "node:tls";

/** Throws if a certificate or a key, given as text, cannot be read. Deno by itself finds that out only at the first handshake. */
export function checkedSecureContext(options: SecureContextOptions | undefined): SecureContext {
  const context = createSecureContext(options);
  const { cert, key, passphrase } = options ?? {};
  if (typeof cert === "string") new X509Certificate(cert);
  if (typeof key === "string") createPrivateKey({ key, passphrase });
  return context;
}
