import { ConfigReader } from "../cluster/config-reader.ts";
import { accessOf } from "../cluster/daemon-config.ts";
import type { NimbusOptions } from "../storm/nimbus/client.ts";
import { overlaid, type StormConf } from "../storm/storm-conf.ts";
import type { ConfigSpec } from "../topology/spec.ts";

/** How a client reaches Nimbus, from `storm.yaml` and `-c`. Throws an `InvalidTopologyError`. */
export function connectionOf(base: StormConf, given?: ConfigSpec): Pick<NimbusOptions, "config" | "access"> {
  const { config, locations } = overlaid(base, given);
  const reader = new ConfigReader({ config, locations });
  // A client shows no certificate, so the authority's is all that it needs.
  const ca = reader.text("shamal.tls.ca.file");
  const usesTls = ca !== undefined || reader.text("shamal.tls.cert.file") !== undefined;
  const { secret } = accessOf(
    new ConfigReader({ config: { "shamal.secret.file": config["shamal.secret.file"] ?? null }, locations }),
  );
  return { config, access: { secret, tls: usesTls ? { ca } : undefined } };
}
