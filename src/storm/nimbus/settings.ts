import type { Address } from "../../thrift/address.ts";
import { addressOf, MAX_PORT } from "../../thrift/address.ts";
import { MAX_I32 } from "../../thrift/types.ts";
import type { ConfigSpec } from "../../topology/spec.ts";
import { toPlain } from "../../values/admit.ts";
import { preview } from "../../values/json-encode.ts";
import { NimbusError } from "./errors.ts";

const PLAIN_TRANSPORT = "org.apache.storm.security.auth.SimpleTransportPlugin";

/** The part of an `Access` that a client needs. */
export interface ClientAccess {
  readonly secret?: string | undefined;
  readonly tls?: { readonly ca?: string | undefined } | undefined;
}

export interface NimbusSettings {
  readonly seeds: readonly Address[];
  readonly timeoutMs: number;
  readonly maxCallBytes: number;
  readonly access: ClientAccess;
}

/** How to reach Nimbus, with Storm's keys and defaults. `nimbus`, as `HOST[:PORT]`, replaces the seeds. */
export function nimbusSettings(config: ConfigSpec, nimbus?: string, access: ClientAccess = {}): NimbusSettings {
  refuseSecured(config);
  const port = wholeNumber(config, "nimbus.thrift.port", 6627, MAX_PORT);
  return {
    seeds: (nimbus === undefined ? seedsIn(config) : [nimbus]).map((seed) => parseAddress(seed, port)),
    timeoutMs: wholeNumber(config, "storm.thrift.socket.timeout.ms", 600_000, MAX_I32),
    maxCallBytes: wholeNumber(config, "nimbus.thrift.max_buffer_size", 1024 * 1024, MAX_I32),
    access,
  };
}

function parseAddress(text: string, defaultPort: number): Address {
  const address = addressOf(text, defaultPort);
  if (address) return address;
  throw new NimbusError(
    `${preview(text)} is not an address of Nimbus. Write HOST or HOST:PORT, such as nimbus.example.com:6627.`,
  );
}

function seedsIn(config: ConfigSpec): readonly string[] {
  const value = config["nimbus.seeds"] ?? "localhost";
  const seeds: readonly unknown[] = Array.isArray(value) ? value : [value];
  if (seeds.length > 0 && seeds.every((seed) => typeof seed === "string")) return seeds;
  throw new NimbusError(`nimbus.seeds must be a list of hosts, such as ["nimbus1"], and is ${preview(value)}.`);
}

function wholeNumber(config: ConfigSpec, key: string, fallback: number, max: number): number {
  const value = config[key] ?? fallback;
  const plain = toPlain(value);
  const number = typeof plain === "string" ? Number(plain) : plain;
  if (typeof number === "number" && Number.isInteger(number) && number >= 1 && number <= max) return number;
  throw new NimbusError(`${key} must be a whole number from 1 to ${max}, and is ${preview(value)}.`);
}

/** Whoever asked for these would not want their code sent in the clear instead. */
function refuseSecured(config: ConfigSpec): void {
  const transport = config["nimbus.thrift.transport"] ?? config["storm.thrift.transport"] ?? PLAIN_TRANSPORT;
  const asked =
    (config["nimbus.thrift.client.use.tls"] === true && "TLS (nimbus.thrift.client.use.tls)") ||
    (transport !== PLAIN_TRANSPORT && `the Thrift transport ${preview(transport)}`);
  if (!asked) return;
  throw new NimbusError(
    `the config asks for ${asked}, and Shamal speaks neither SASL nor TLS. Use Storm's own client for this cluster.`,
  );
}
